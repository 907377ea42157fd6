// The list of topics, and the reasons and quotes of an open topic or of a search.
import { go, kindKey, openTopic, reveal } from "./address.js";
import { ANY, COMPLAINTS, data, HOLDS_ALL, NO_TOPIC } from "./data.js";
import {
  counted,
  fold,
  isolated,
  joined,
  kindName,
  link,
  make,
  meter,
  note,
  number,
  percent,
  shareMeter,
  table,
  tableRow,
  toneOf,
} from "./elements.js";
import { mentionQuotes, quotes } from "./quotes.js";
import { searchPattern } from "./search.js";

const SHOWN_TOPICS = 20;
const SHOWN_REASONS = 6;

export function topicLink(id, topic, kind, before) {
  return link(id, () => openTopic(topic, kind), before, isolated(data.topics[topic].title));
}

export function gist(reasons, count) {
  const named = ({ reason, reviews }) =>
    make("span", {}, isolated(data.reasons[reason]), ` (${number(reviews.length)})`);
  return joined(reasons.slice(0, count).map(named), ", ");
}

function kindTabs(subject) {
  const kinds = [ANY, ...data.kinds.keys()].filter((kind) => kind === subject.kind || subject.having(kind).length);
  return kinds.map((kind) => {
    const choose = () => go({ kind: kindKey(kind), reason: null });
    const properties = { id: `kind-${kind}`, class: "chip", "aria-pressed": kind === subject.kind, onclick: choose };
    return make("button", properties, isolated(kindName(kind)), ` ${number(subject.having(kind).length)}`);
  });
}

function reasonsTable(reasons, chosen, kind) {
  const rows = reasons.map((each) => {
    const name = data.reasons[each.reason];
    function choose() {
      go({ kind: kindKey(kind), reason: each === chosen ? null : name });
      reveal("quotes-title");
    }
    const bar = meter(number(each.reviews.length), each.reviews.length / reasons[0].reviews.length, toneOf(kind));
    return tableRow(
      link(`reason-${each.reason}`, choose, make(each === chosen ? "b" : "span", {}, isolated(name))),
      bar,
    );
  });
  return [
    table(["Reason", "Reviews"], rows),
    fold("reasons", rows, Math.max(SHOWN_REASONS, reasons.indexOf(chosen) + 1)),
  ];
}

function panel(subject, state) {
  const { kind, matches } = subject;
  if (!subject.having(ANY).length) return make("div", { class: "panel" }, "No review speaks of this.");
  const reasons = kind === ANY ? [] : subject.reasons(kind);
  const chosen = reasons.find((each) => data.reasons[each.reason] === state.named.reason);
  const total = (chosen?.reviews ?? subject.having(kind)).length;
  const words =
    matches && kind === ANY
      ? quotes(subject.having(ANY), (review) => ({ marks: matches.get(review) }), "plain", state.column)
      : mentionQuotes(
          chosen?.mentions ?? subject.mentions(kind),
          chosen ? [] : reasons,
          toneOf(kind),
          state.column,
          total,
        );
  const topic = data.topics[subject.topic];
  return make(
    "div",
    { class: "panel", "data-topic": topic?.title },
    topic?.description && note(isolated(topic.description)),
    kindTabs(subject),
    reasons.length > 0 && reasonsTable(reasons, chosen, kind),
    make("h3", { id: "quotes-title" }, "In their words", chosen && [": ", isolated(data.reasons[chosen.reason])]),
    words,
    topic && subject.topic !== NO_TOPIC && note(topic.sureness),
  );
}

export function topicsSection(view, state, subject) {
  const total = view.reviews.length;
  const open = subject.matches ? ANY : subject.topic;
  const counts = [...data.topics.keys()].flatMap((topic) =>
    data.mainKinds.map((kind) => view.having(topic, kind).length),
  );
  const most = Math.max(...counts) / total;
  const under = (parent) => view.topics.filter((topic) => data.topics[topic].parent === parent);

  function branch(topic) {
    const { name, family, parent } = data.topics[topic];
    const isOpen = family.includes(open);
    const close = () => go({ topic: data.topics[parent]?.title ?? null, kind: null, reason: null });
    const button = make(
      "button",
      {
        id: `topic-${topic}`,
        class: "topic",
        "aria-expanded": isOpen,
        onclick: isOpen ? close : () => openTopic(topic),
      },
      make("span", { class: "name" }, isolated(name)),
      data.mainKinds.map((kind) => shareMeter(view.having(topic, kind).length, total, most, kind)),
      !isOpen && make("small", { class: "gist" }, gist(view.reasons(topic, COMPLAINTS), 3)),
    );
    const children =
      family.length > 1 && make("div", { class: isOpen ? "children" : "children folded" }, under(topic).map(branch));
    return make("div", {}, button, children, topic === open && panel(subject, state));
  }

  const tops = under(null);
  const branches = tops.map(branch);
  const shown = Math.max(SHOWN_TOPICS, tops.findIndex((topic) => data.topics[topic].family.includes(open)) + 1);
  const heads = data.mainKinds.map((kind) => make("span", { class: toneOf(kind) }, kindName(kind)));
  return [
    make("h2", {}, data.heading),
    note(
      view.all.length
        ? "The share of reviews with each. Open one for the reasons and the quotes."
        : "Nothing was found in these reviews.",
    ),
    make("div", { class: "heads" }, make("span", {}), heads),
    branches,
    fold("topics", branches, shown),
    view.having(NO_TOPIC).length > 0 && branch(NO_TOPIC),
  ];
}

export function foundSection(_view, state, subject) {
  if (!subject.matches) return null;
  const total = subject.view.reviews.length;
  const share = (kind) => `${kindName(kind)} ${percent(subject.having(kind).length / total || 0)}`;
  const pattern = searchPattern(state.named.q);
  const alike = subject.view.topics.filter((topic) => data.topics[topic].name.match(pattern.whole)).slice(0, 10);
  return [
    make("h2", {}, `${counted(subject.matches.size)} with `, isolated(subject.title)),
    make("p", { id: "found-shares" }, [ANY, ...data.mainKinds].map(share).join(" · ")),
    note(
      HOLDS_ALL ? `Of ${counted(total)}. ` : `Of the ${counted(total, "text")} that this page holds. `,
      "An opinion counts if the words are part of it, or else in its sentence.",
    ),
    alike.length > 0 &&
      make(
        "p",
        {},
        "See also: ",
        joined(
          alike.map((topic) => topicLink(`found-${topic}`, topic)),
          ", ",
        ),
      ),
    panel(subject, state),
  ];
}
