// Reviews in their own words, a few at a time, so that the size of the data does not slow the page.
import { data, groupBy, marksOf, NONE, reviewOf, textOf } from "./data.js";
import { counted, isolated, joined, make, note, number } from "./elements.js";
import { isoDate } from "./periods.js";

const EXCERPT = 130; // characters on each side of a mark
const LONG_WORD = 20;
const AT_ONCE = 5;

function markedText(text, marks, from, to) {
  const parts = [from > 0 && "…"];
  let done = from;
  for (const { start, end, role } of [...marks].sort((a, b) => a.start - b.start)) {
    if (start < done || end > to) continue;
    parts.push(text.slice(done, start), make("mark", { class: role }, text.slice(start, end)));
    done = end;
  }
  return make("p", { dir: "auto" }, parts, text.slice(done, to), to < text.length && "…");
}

// The nearest blank from `at` in the direction of `step`, or else a place that cuts no character in two.
function edge(text, at, step) {
  for (let place = at; Math.abs(place - at) < LONG_WORD; place += step) {
    if (place <= 0 || place >= text.length) return place <= 0 ? 0 : text.length;
    if (/\s/.test(text[place])) return place;
  }
  return /[\udc00-\udfff]/.test(text[at]) ? at + step : at;
}

function factsOf(review, column) {
  const shown = data.columns[column];
  return [
    data.export && data.exports[data.export[review]],
    `Row ${data.rows[review]}`,
    data.days && data.days[review] !== null && isoDate(data.days[review]),
    shown?.values[shown.reviews[review]],
    data.ratings && data.ratings[review] !== null && `rated ${number(data.ratings[review])}`,
  ];
}

function quote({ review, marks = [], question }, tone, column) {
  const text = textOf(review);
  const from = edge(text, (marks[0]?.start ?? 0) - EXCERPT, -1);
  const to = edge(text, (marks[0]?.end ?? EXCERPT) + EXCERPT, 1);
  const [excerpt, whole] = [markedText(text, marks, from, to), markedText(text, marks, 0, text.length)];
  const toggle = make("button", { class: "link more" }, "Read all");
  toggle.onclick = () => {
    const [shown, other] = excerpt.isConnected ? [excerpt, whole] : [whole, excerpt];
    shown.replaceWith(other);
    toggle.textContent = other === whole ? "Show less" : "Read all";
  };
  const facts = [data.questions[question], ...factsOf(review, column)].filter(Boolean).map(isolated);
  const footer = make("small", {}, joined([facts, to - from < text.length && toggle], " · "));
  return make("blockquote", { class: tone, "data-review": data.ids[review] }, excerpt, footer);
}

// `describe` gives the marks and the question of a review, and is asked only for those that are shown.
export function quotes(reviews, describe, tone, column, total = reviews.length) {
  const held = reviews.filter((review) => data.held[review]);
  const box = make("div", { class: "quotes", tabindex: -1 });
  const more = make("button", { class: "link more" });
  function showMore() {
    const next = held.slice(box.children.length, box.children.length + AT_ONCE);
    box.append(...next.map((review) => quote({ review, ...describe(review) }, tone, column)));
    more.textContent = `Show more (${number(held.length - box.children.length)} left)`;
    more.hidden = box.children.length === held.length;
  }
  more.onclick = () => {
    showMore();
    if (more.hidden) box.focus({ preventScroll: true });
  };
  showMore();
  return [
    box,
    more,
    held.length < total && note(`This page holds the texts of ${number(held.length)} of these ${counted(total)}.`),
  ];
}

// The best quote of each of the commonest `reasons` leads. The rest follow, the surest and most typical first.
export function mentionQuotes(mentions, reasons, tone, column, total) {
  const held = mentions.filter((mention) => data.held[reviewOf[mention]]);
  const best = held.map((mention) => ({ mention, ...marksOf(mention) })).sort((a, b) => b.merit - a.merit);
  const reasonOf = (each) => data.mentions.reason[each.mention];
  const leading = reasons.slice(0, 3).map(({ reason }) => best.find((each) => reasonOf(each) === reason));
  const byReview = groupBy([...leading.filter(Boolean), ...best], (each) => reviewOf[each.mention]);
  function describe(review) {
    const own = byReview.get(review);
    return { marks: own.flatMap((each) => each.marks), question: data.mentions.question?.[own[0].mention] ?? NONE };
  }
  return quotes([...byReview.keys()], describe, tone, column, total);
}
