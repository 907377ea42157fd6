// What to fix first, what people like, what they ask for, and what each question brought up.
import { go } from "./address.js";
import { COMPLAINTS, data } from "./data.js";
import {
  counted,
  decimal,
  fold,
  isolated,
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
import { gist, topicLink } from "./topics.js";

const RANKED = 5;

function rankedName(view, topic, kind, rank) {
  const reasons = make("small", { class: "gist" }, gist(view.reasons(topic, kind), 2));
  return [topicLink(`rank-${kind}-${topic}`, topic, kind, rank && `${rank}. `), reasons];
}

// The costs are fitted once, on all rated reviews. Only how common each complaint is depends on the filters.
function costsIn(view) {
  const isRated = (review) => Number.isFinite(data.ratings?.[review]);
  const rated = view.reviews.filter(isRated).length;
  const costs = data.costs.flatMap((cost) => {
    const count = view.having(cost.topic, COMPLAINTS).filter(isRated).length;
    return count ? [{ ...cost, fromAverage: cost.value * (count / rated) }] : [];
  });
  return costs.sort((a, b) => b.isClear - a.isClear || b.fromAverage - a.fromAverage);
}

function costsTable(view, costs) {
  const digits = data.scale.isNps ? 0 : 1;
  const rows = costs.map(({ topic, value, low, high, isClear, fromAverage }, at) =>
    tableRow(
      rankedName(view, topic, COMPLAINTS, isClear && at + 1),
      [decimal(value, digits), make("small", { class: "gist" }, `${decimal(low, digits)} to ${decimal(high, digits)}`)],
      isClear
        ? meter(decimal(fromAverage, digits + 1), fromAverage / costs[0].fromAverage, "bad")
        : make("small", {}, "not clear"),
    ),
  );
  return [
    table(["Complaint about", `Lower by, in ${data.scale.unit}`, "Lost from the average"], rows),
    fold("costs", rows, RANKED),
    note(
      `How much lower a review with the complaint is rated, in all ${counted(data.rated, "rated review")}, with a 95% interval; `,
      "then that, times how common it is here. It is no proof of cause.",
    ),
  ];
}

export function rankingSection(kind) {
  return (view, _state, subject) => {
    if (subject.matches || !data.mainKinds.includes(kind)) return null;
    const heading = make("h2", {}, data.rankingTitles[kind]);
    const costs = kind === COMPLAINTS ? view.once("costs", () => costsIn(view)) : [];
    if (costs[0]?.isClear) return [heading, costsTable(view, costs)];
    const [topics, total] = [view.ranking(kind).slice(0, RANKED), view.reviews.length];
    if (!topics.length) return [heading, note("Nothing in these reviews.")];
    const count = (topic) => view.having(topic, kind).length;
    const rows = topics.map((topic, at) =>
      tableRow(rankedName(view, topic, kind, at + 1), shareMeter(count(topic), total, count(topics[0]) / total, kind)),
    );
    const isUnranked = kind === COMPLAINTS && data.scale && data.isSentiment;
    return [
      heading,
      table(["", "Share of reviews"], rows),
      isUnranked && note("By how common each is. No complaint has a clear cost in the ratings."),
    ];
  };
}

export function questionsSection(view) {
  if (!data.questions.length) return null;
  const rows = data.questions.map((name, question) => {
    const own = view.but({ question });
    function commonest(kind) {
      const named = (topic) =>
        make(
          "div",
          {},
          isolated(data.topics[topic].title),
          ` ${percent(own.having(topic, kind).length / own.reviews.length)}`,
        );
      return own.ranking(kind).slice(0, 3).map(named);
    }
    const choose = link(`question-${question}`, () => go({ question: name }), isolated(name));
    return tableRow(choose, number(own.reviews.length), ...data.mainKinds.map(commonest));
  });
  const heads = data.mainKinds.map((kind) => make("span", { class: `toned ${toneOf(kind)}` }, kindName(kind)));
  return [
    make("h2", {}, "By question"),
    note("Each share is of those who answered the question."),
    table(["", "Answers", ...heads], rows),
  ];
}
