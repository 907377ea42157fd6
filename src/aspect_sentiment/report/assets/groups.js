// The subject by group.

import { go, groupKey } from "./address.js";
import { averageOf, flagsOf } from "./counts.js";
import { ANY, data, groupBy, NONE } from "./data.js";
import { contrasts } from "./differences.js";
import {
  counted,
  decimal,
  fold,
  isolated,
  kindName,
  link,
  make,
  note,
  number,
  percent,
  shareMeter,
  signed,
  table,
  tableRow,
} from "./elements.js";
import { findings, seriesName } from "./findings.js";
import { subjectOf } from "./subjects.js";

const SHOWN_GROUPS = 10;

// The columns of the table of groups. Each gives a group's figure to sort by, and its cell.
function groupMeasures(subject, groups) {
  const measures = [{ name: "Reviews", figure: (group) => group.reviews.length, cell: number }];
  for (const kind of subject.matches ? [ANY, ...data.mainKinds] : data.mainKinds) {
    const has = flagsOf(subject.having(kind));
    const counts = new Map(groups.map(({ value, reviews }) => [value, reviews.filter((review) => has[review]).length]));
    const share = (group) => counts.get(group.value) / group.reviews.length;
    const most = Math.max(...groups.map(share));
    measures.push({
      name: kindName(kind),
      figure: share,
      cell: (_share, group) => shareMeter(counts.get(group.value), group.reviews.length, most, kind),
    });
  }
  if (data.scale && !subject.title) {
    const cell = (average) => (Number.isNaN(average) ? "" : data.scale.isNps ? signed(average) : decimal(average));
    measures.push({ name: data.scale.isNps ? "NPS" : "Rating", figure: (group) => averageOf(group.reviews), cell });
  }
  return measures;
}

function groupsTable(groups, subject, state) {
  const { isOrdered } = data.columns[state.column];
  const measures = groupMeasures(subject, groups);
  const names = ["Group", ...measures.map((measure) => measure.name)];
  const sorted = names.includes(state.named.sort) ? state.named.sort : names[isOrdered ? 0 : 1];
  const isRising = (sorted === "Group") !== (state.named.order === "reversed");
  const rows = groups.map((group) => ({ ...group, figures: measures.map((measure) => measure.figure(group)) }));
  function compare(a, b) {
    const at = names.indexOf(sorted) - 1;
    if (at < 0) return isOrdered ? a.value - b.value : a.name.localeCompare(b.name);
    return (a.figures[at] || 0) - (b.figures[at] || 0);
  }
  const isLeftOver = (group) => group.value === NONE || data.pooled.includes(group.name);
  rows.sort((a, b) => isLeftOver(a) - isLeftOver(b) || (isRising ? compare(a, b) : compare(b, a)) || a.value - b.value);
  const heads = names.map((name, at) => {
    const sort = () => go({ sort: name, order: name === sorted && !state.named.order ? "reversed" : null });
    return make(
      "button",
      { id: `sort-${at}`, class: "sort", onclick: sort },
      name,
      name === sorted && (isRising ? "\u00a0▴" : "\u00a0▾"),
    );
  });
  const nodes = rows.map((group) => {
    const choose = () => go({ [groupKey(state.column)]: group.name });
    const name = group.value === NONE ? group.name : link(`group-${group.value}`, choose, isolated(group.name));
    return tableRow(name, ...measures.map((measure, at) => measure.cell(group.figures[at], group)));
  });
  return [table(heads, nodes), fold("groups", nodes, SHOWN_GROUPS)];
}

// A chosen group is compared with the rest, so this section looks past the filter on its own column.
export function groupsSection(filtered, state) {
  if (!data.columns.length) return null;
  const { name, values, reviews } = data.columns[state.column];
  const chosen = filtered.filters.groups.find(([column]) => column === state.column)?.[1];
  const subject = subjectOf(
    filtered.but({ groups: filtered.filters.groups.filter(([column]) => column !== state.column) }),
    state,
  );
  const { view, title } = subject;
  const valueIn = (review) => (chosen === undefined || reviews[review] === chosen ? reviews[review] : NONE);
  const groups = [...groupBy(view.reviews, valueIn)]
    .map(([value, own]) => ({ value, name: values[value] ?? "The rest", reviews: own }))
    .filter((group) => group.value !== NONE || chosen !== undefined);
  const large = groups.filter((group) => group.reviews.length >= data.limits.group);
  const parts = { names: values, ofReview: reviews };
  const differing = view.once(`contrasts ${subject.key} ${state.column}`, () =>
    contrasts(subject.series, parts, view.reviews),
  );
  const found = differing.found.filter(
    (each) => subject.isAbout(each) && (chosen === undefined || each.part === values[chosen]),
  );
  const describe = (each, id) => [
    make("b", {}, isolated(each.part)),
    ": ",
    seriesName(each.series, id),
    `, ${percent(each.share)} against ${percent(each.restShare)} elsewhere`,
  ];
  const isTooSmall =
    chosen !== undefined && !groups.some((group) => group.value === chosen && group.reviews.length >= data.limits.side);
  const nothing =
    chosen === undefined
      ? "No group differs from the rest beyond chance"
      : "This group does not differ from the rest beyond chance";
  return [
    make("h2", {}, title ? [isolated(title), " by "] : "By ", isolated(name)),
    groupsTable(large, subject, state),
    large.length < groups.length &&
      note(
        `Not shown: ${counted(groups.length - large.length, "group")} with fewer than ${data.limits.group} of these reviews.`,
      ),
    findings("groups", found, isTooSmall ? 0 : differing.comparisons, describe, nothing),
  ];
}
