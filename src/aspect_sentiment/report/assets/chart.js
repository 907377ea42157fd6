// A share for each period, with its 95% interval, over the period's name and its number of reviews.
import { data } from "./data.js";
import { counted, make, number, percent } from "./elements.js";
import { startName } from "./periods.js";
import { wilson } from "./statistics.js";

const PLOT = { left: 52, right: 24, top: 10, bottom: 150, height: 190 };
const AXIS_TOPS = [0.04, 0.1, 0.2, 0.4, 0.6, 0.8, 1];

const label = (x, y, anchor, words) => make("text", { x, y, "text-anchor": anchor }, words);
const level = (x1, x2, y, style) => make("line", { class: style, x1, x2, y1: y, y2: y });

// `points` are periods with `hits` and `size`. A `shift` is drawn as its share before and after.
export function trendChart(points, { shift, tone, title, width, pick }) {
  const { left, right, top, bottom, height } = PLOT;
  const reach = ({ hits, size }) => (size < data.limits.side ? hits / size : wilson(hits, size)[1]);
  const most = AXIS_TOPS.find((limit) => points.every((point) => reach(point) <= limit + 1e-9));
  const [first, last] = [points[0].first, points.at(-1).last];
  const x = (day) => left + ((width - left - right) * (day - first + 0.5)) / (last - first + 1);
  const y = (share) => bottom - ((bottom - top) * Math.min(share, most)) / most;
  const middle = (point) => x((point.first + point.last) / 2);

  const shapes = [0, most / 2, most].map((share) => [
    level(left, width - right, y(share), "grid"),
    label(left - 6, y(share) + 4, "end", percent(share)),
  ]);
  shapes.push(label(0, bottom + 32, "start", "reviews"));
  if (shift) {
    shapes.push(level(left, x(shift.day), y(shift.restShare), "shift"));
    shapes.push(level(x(shift.day), width - right, y(shift.share), "shift"));
  }
  const path = points.map((point) => `${middle(point)},${y(point.hits / point.size)}`);
  shapes.push(make("polyline", { points: path.join(" "), "stroke-width": 2 }));
  let free = Number.NEGATIVE_INFINITY;
  for (const point of points) {
    const [at, [low, high]] = [middle(point), wilson(point.hits, point.size)];
    const tip = `${point.name}: ${number(point.hits)} of ${counted(point.size)} (${percent(point.hits / point.size)})`;
    const area = {
      x: x(point.first - 0.5),
      width: x(point.last + 0.5) - x(point.first - 0.5),
      y: top,
      height: bottom - top,
    };
    shapes.push(
      make("line", { x1: at, x2: at, y1: y(low), y2: y(high), opacity: 0.35, "stroke-width": 3 }),
      make("circle", { cx: at, cy: y(point.hits / point.size), r: 3 }),
      make("rect", { class: "target", ...area, onclick: () => pick(point) }, make("title", {}, tip)),
    );
    const name = startName(point);
    const room = 3.3 * name.length + 3;
    if (at - room >= free) {
      shapes.push(label(at, bottom + 17, "middle", name), label(at, bottom + 32, "middle", number(point.size)));
      free = at + room;
    }
  }
  return make("svg", { class: tone, viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": title }, shapes);
}
