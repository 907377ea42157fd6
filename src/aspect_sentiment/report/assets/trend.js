// The subject over time.

import { go, kindKey } from "./address.js";
import { trendChart } from "./chart.js";
import { countIn } from "./counts.js";
import { ANY, data } from "./data.js";
import { shifts } from "./differences.js";
import {
  byId,
  isolated,
  kindName,
  link,
  make,
  menu,
  note,
  number,
  percent,
  preposition,
  table,
  tableRow,
  toneOf,
} from "./elements.js";
import { findings, movement, seriesName } from "./findings.js";
import { isoDate, splitByPeriod } from "./periods.js";

export function periodsIn(view, state) {
  const { calendar } = view;
  const unit = calendar.units.includes(state.named.unit) ? state.named.unit : calendar.unit;
  return { unit, ...view.once(`periods ${unit}`, () => splitByPeriod(calendar, unit)) };
}

export function trendSection(_view, state, subject) {
  if (!data.days) return null;
  const { view, kind, title } = subject;
  const heading = make(
    "h2",
    {},
    kindName(kind),
    title ? [` ${preposition(kind)} `, isolated(title)] : " of any kind",
    " over time",
  );
  if (!view.calendar.dated.length)
    return [heading, note(view.reviews.length ? "None of these reviews has a date." : "No review is left.")];
  const parts = periodsIn(view, state);
  const [hits, sizes] = [subject.having(kind), view.reviews].map((reviews) => countIn(parts, reviews));
  const points = parts.periods.map((period, at) => ({ ...period, hits: hits[at], size: sizes[at] }));
  const pick = (period) => go({ from: isoDate(period.first), to: isoDate(period.last), unit: null });
  const moved = view.once(`shifts ${subject.key}`, () => shifts(subject.series, view.calendar));
  const found = moved.found.filter(subject.isAbout);
  const shift = title && found.find((each) => each.series.kind === kind);
  const width = Math.min(Math.max(byId("side").clientWidth - 34, 280), 640);
  const rows = points.map((point) =>
    tableRow(
      link(`period-${point.first}`, () => pick(point), point.name),
      number(point.size),
      percent(point.hits / point.size),
    ),
  );
  const kinds = [...new Set([...data.mainKinds, ANY, kind])].map((each) => [kindKey(each), kindName(each)]);
  const describe = (each, id) => [seriesName(each.series, id), movement(each, ` before ${each.part}`, " since")];
  return [
    heading,
    make(
      "p",
      { class: "menus" },
      menu("measure", "What to show", kinds, kindKey(kind), (chosen) => go({ kind: chosen, reason: null })),
      menu(
        "unit",
        "Period",
        view.calendar.units.map((unit) => [unit, `By ${unit}`]),
        parts.unit,
        (unit) => go({ unit }),
      ),
    ),
    trendChart(points, { shift, tone: toneOf(kind), title: heading.textContent, width, pick }),
    make("details", {}, make("summary", {}, "The figures"), table(["Period", "Reviews", "Share"], rows)),
    findings("trend", found, moved.comparisons, describe, "No rise or fall is beyond chance"),
  ];
}
