// What changed between two periods or exports.

import { go } from "./address.js";
import { flagsOf } from "./counts.js";
import { data, NONE } from "./data.js";
import { changes } from "./differences.js";
import { counted, make, menu, note } from "./elements.js";
import { findings, movement, seriesName } from "./findings.js";
import { dayOf, isoDate } from "./periods.js";
import { periodsIn } from "./trend.js";

// A side is an export's name, or two dates with ".." between.
function reviewsOfSide(view, key) {
  const position = data.exports.indexOf(key);
  if (position !== NONE) return view.reviews.filter((review) => (data.export?.[review] ?? 0) === position);
  const [first, last] = key.split("..").map(dayOf);
  return view.calendar.dated.filter((review) => data.days[review] >= first && data.days[review] <= last);
}

// It has dates of its own, so it looks past the filter on dates.
export function changesSection(filtered, state, subject) {
  if (!data.sides.length || subject.matches) return null;
  const view = filtered.but({ from: null, to: null });
  const keys = [state.named.earlier ?? data.sides[0].key, state.named.later ?? data.sides[1].key];
  const choices = new Map([
    ...(data.export ? data.exports : []).map((name) => [name, name]),
    ...periodsIn(view, state).periods.map(({ name, first, last }) => [`${isoDate(first)}..${isoDate(last)}`, name]),
  ]);
  for (const key of keys) {
    if (!choices.has(key)) choices.set(key, data.sides.find((side) => side.key === key)?.name ?? key);
  }
  const sides = keys.map((key) => reviewsOfSide(view, key));
  const menus = ["earlier", "later"].map((id, at) => [
    make(
      "label",
      {},
      ["From ", "to "][at],
      menu(id, `The ${id} one`, [...choices], keys[at], (key) => go({ [id]: key })),
    ),
    make("small", {}, counted(sides[at].length)),
  ]);
  const opening = [make("h2", {}, "What changed"), make("p", { class: "menus" }, menus)];
  const isEarlier = flagsOf(sides[0]);
  if (sides[1].some((review) => isEarlier[review]))
    return [opening, note("These two share reviews. Choose two that do not.")];
  const { found, comparisons } = view.once(`changes ${keys}`, () => changes(view, ...sides));
  const describe = (each, id) => [
    !each.restShare && make("b", {}, "New: "),
    seriesName(each.series, id),
    movement(each),
  ];
  return [opening, findings("changes", found, comparisons, describe, "No topic or reason rose or fell beyond chance")];
}
