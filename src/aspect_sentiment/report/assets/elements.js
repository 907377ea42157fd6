// The parts that the page is drawn from. Users' text reaches it only as text nodes and attribute values, never as markup.
const number = (value) => value.toLocaleString("en");
const percent = (share) => (share > 0 && share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`);
const counted = (count, noun = "review") => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const toneOf = (label) => (label === COMPLAINT ? "bad" : label === PRAISE ? "good" : "plain");
const EXCERPT = 130; // characters on each side of a mark

function make(tag, properties, ...children) {
  const isShape = ["svg", "g", "rect", "line", "polyline", "circle", "text", "title"].includes(tag);
  const node = isShape ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) name.startsWith("on") ? (node[name] = value) : node.setAttribute(name, value);
  node.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return node;
}

const isolated = (text) => make("bdi", {}, text);
const note = (...children) => make("p", { class: "note" }, ...children);
const link = (id, onclick, ...children) => make("button", { id, class: "link", onclick }, ...children);
const table = (heads) => make("table", {}, make("tr", {}, heads.map((head) => make("th", {}, head))));
const tableRow = (name, ...figures) => make("tr", {}, make("td", {}, name), figures.map((figure) => make("td", { class: "figure" }, figure)));

// Shapes and not backgrounds, which a printer leaves out.
function meter(label, share, tone, title = "") {
  const bar = make("svg", { height: 12, "aria-hidden": true }, make("rect", { width: `${100 * share}%`, height: 12, rx: 2 }));
  return make("span", { class: `meter ${tone}`, title }, make("span", {}, label), bar);
}

const shareMeter = (count, total, most, tone) => meter(percent(count / total || 0), count / total / most || 0, tone, `${number(count)} of ${counted(total)}`);

// Draws `size` items at a time, so that the size of the data does not slow the page.
function paged(box, items, size, draw) {
  const more = make("button", { class: "link more", onclick: () => show(size, true) });
  let shown = 0;
  function show(count, byHand) {
    const nodes = items.slice(shown, (shown += count)).map(draw);
    box.append(...nodes.flat());
    more.textContent = `Show more (${number(items.length - shown)} left)`;
    more.hidden = shown >= items.length;
    if (byHand && more.hidden) Object.assign(box, { tabIndex: -1 }).focus({ preventScroll: true });
  }
  show(size);
  return [box, more];
}

// Offsets count code points, as Python does.
function markedText(letters, marks, start, end) {
  const parts = [start > 0 && "…"];
  for (const [first, stop, kind] of [...marks].sort((a, b) => a[0] - b[0])) {
    if (first < start || stop > end) continue;
    parts.push(letters.slice(start, first).join(""), make("mark", { class: kind }, letters.slice(first, stop).join("")));
    start = stop;
  }
  return make("p", { dir: "auto" }, parts, letters.slice(start, end).join(""), end < letters.length && "…");
}

function quote(review, marks, tone, facts) {
  const letters = [...data.texts[review]];
  let start = Math.max((marks[0]?.[0] ?? 0) - EXCERPT, 0), end = Math.min((marks[0]?.[1] ?? EXCERPT) + EXCERPT, letters.length);
  for (let tries = 0; start > 0 && letters[start - 1] !== " " && tries < 20; tries++) start--;
  for (let tries = 0; end < letters.length && letters[end] !== " " && tries < 20; tries++) end++;
  let text = markedText(letters, marks, start, end), isWhole = false;
  const toggle = make("button", { class: "link more" }, "Read all");
  toggle.onclick = () => {
    isWhole = !isWhole;
    text.replaceWith((text = isWhole ? markedText(letters, marks, 0, letters.length) : markedText(letters, marks, start, end)));
    toggle.textContent = isWhole ? "Show less" : "Read all";
  };
  const listed = facts.filter(Boolean).map((fact, i) => [i > 0 && " · ", isolated(fact)]);
  return make("blockquote", { class: tone }, text, make("small", {}, listed, end - start < letters.length && [" · ", toggle]));
}

// A share for each period, with its 95% interval, over the period's name and its number of reviews.
function trendChart(periods, counts, title, width, pick) {
  const [left, right, top, bottom, height] = [62, 24, 10, 150, 190], middle = (period) => (period.start + period.end) / 2;
  const intervals = periods.map((period, i) => wilson(counts[i], period.reviews.length));
  const highest = Math.max(...periods.map((period, i) => (period.reviews.length < LIMITS.group ? counts[i] / period.reviews.length : intervals[i][1])));
  const most = [0.04, 0.1, 0.2, 0.4, 0.6, 0.8, 1].find((limit) => limit >= highest - 1e-9);
  const x = (day) => left + ((width - left - right) * (day - periods[0].start + 0.5)) / (periods.at(-1).end - periods[0].start + 1);
  const y = (share) => bottom - ((bottom - top) * Math.min(share, most)) / most;
  const text = (at, base, anchor, words) => make("text", { x: at, y: base, "text-anchor": anchor }, words);
  const shapes = [0, 0.5, 1].map((part) => [make("line", { class: "grid", x1: left, x2: width - right, y1: y(part * most), y2: y(part * most) }), text(left - 6, y(part * most) + 4, "end", percent(part * most))]);
  shapes.push(make("text", { transform: `translate(12 ${(top + bottom) / 2}) rotate(-90)`, "text-anchor": "middle" }, "share of reviews"), text(0, bottom + 32, "start", "reviews"));
  shapes.push(make("polyline", { points: periods.map((period, i) => `${x(middle(period))},${y(counts[i] / period.reviews.length)}`).join(" "), "stroke-width": 2 }));
  let free = -Infinity;
  periods.forEach((period, i) => {
    const at = x(middle(period)), size = period.reviews.length, room = 3.3 * period.name.length + 3;
    const target = make("rect", { class: "target", x: x(period.start - 0.5), width: x(period.end + 0.5) - x(period.start - 0.5), y: top, height: bottom - top, onclick: () => pick(period) },
      make("title", {}, `${period.name}: ${number(counts[i])} of ${counted(size)} (${percent(counts[i] / size)})`));
    shapes.push([make("line", { x1: at, x2: at, y1: y(intervals[i][0]), y2: y(intervals[i][1]), opacity: 0.35, "stroke-width": 3 }), make("circle", { cx: at, cy: y(counts[i] / size), r: 3 }), target]);
    if (at - room < free) return;
    shapes.push([text(at, bottom + 17, "middle", period.name), text(at, bottom + 32, "middle", number(size))]);
    free = at + room;
  });
  return make("svg", { class: "bad", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": title }, shapes);
}
