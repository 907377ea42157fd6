// The state of the page is in its address, so that a view survives a reload and Back, and can be sent on.
// It holds names and no positions, so it opens the same view in next month's report.
import { ANY, data, NONE } from "./data.js";
import { dayOf } from "./periods.js";

const GROUP = "in."; // before a column's name
const ALL_KINDS = "all";

export const address = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
export const groupKey = (column) => GROUP + data.columns[column].name;
export const kindKey = (kind) => (kind === ANY ? ALL_KINDS : data.kinds[kind].toLowerCase());

// With `replace`, the change makes no step of Back.
export function go(changes, { replace = false } = {}) {
  const entries = Object.entries({ ...address(), ...changes }).filter(([, value]) => value !== null && value !== "");
  const target = `${location.href.split("#")[0]}#${new URLSearchParams(entries)}`;
  if (replace) location.replace(target);
  else location.assign(target);
  dispatchEvent(new Event("hashchange")); // the browser's own comes later
}

// Scroll to an element unless it is well in sight.
export function reveal(id) {
  const element = document.getElementById(id);
  const box = element?.getBoundingClientRect();
  if (box && (box.top < 0 || box.top > innerHeight * 0.6)) element.scrollIntoView({ block: "start" });
}

export function openTopic(topic, kind, reason = NONE) {
  const chosen = { kind: kind === undefined ? null : kindKey(kind), reason: data.reasons[reason] ?? null };
  go({ topic: data.topics[topic].title, q: null, ...chosen });
  document.getElementById(`topic-${topic}`)?.focus({ preventScroll: true });
  reveal(`topic-${topic}`);
}

// The address as positions, and what in it this report does not have.
export function readState() {
  const named = address();
  const troubles = [];
  function find(names, name, what) {
    if (name === undefined) return null;
    if (!names.includes(name)) troubles.push(`This report has no ${what} “${name}”, so that choice is left out.`);
    return names.includes(name) ? names.indexOf(name) : null;
  }
  const columns = data.columns.map((column) => column.name);
  const groups = Object.keys(named)
    .filter((key) => key.startsWith(GROUP))
    .flatMap((key) => {
      const column = find(columns, key.slice(GROUP.length), "column");
      const value = column === null ? null : find(data.columns[column].values, named[key], columns[column]);
      return value === null ? [] : [[column, value]];
    });
  let [from, to] = [named.from, named.to].map((text) => (data.days && !Number.isNaN(dayOf(text)) ? dayOf(text) : null));
  if (from !== null && to !== null && from > to) {
    troubles.push("The first date is after the last, so the dates are left out.");
    [from, to] = [null, null];
  }
  return {
    named,
    filters: { groups, from, to, question: find(data.questions, named.question, "question") },
    column: find(columns, named.by, "column") ?? groups[0]?.[0] ?? 0,
    topic: find(
      data.topics.map((topic) => topic.title),
      named.topic,
      "topic",
    ),
    kind: [ANY, ...data.kinds.keys()].find((kind) => kindKey(kind) === named.kind),
    troubles,
  };
}
