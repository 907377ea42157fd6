// Counting the reviews that the filters leave. Every share is of reviews, and never of opinions.
import { ANY, COMPLAINTS, data, groupBy, NO_TOPIC, NONE, REVIEW_COUNT, remembered, reviewOf } from "./data.js";
import { calendarOf } from "./periods.js";

const KEPT_VIEWS = 6;
const views = new Map();

// For each topic, itself and those that it is under.
const lineages = data.topics.map(() => []);
data.topics.forEach((topic, index) => {
  for (const member of topic.family) lineages[member].push(index);
});

export const isLeaf = (topic) => data.topics[topic].family.length === 1;

export function ofKind(mentions, kind) {
  const kinds = data.mentions.kinds;
  return kind === ANY ? mentions : mentions.filter((mention) => kinds[mention] & (1 << kind));
}

// `mentions` are ascending, and so are their reviews.
export function reviewsOf(mentions) {
  const reviews = [];
  let last = NONE;
  for (const mention of mentions) {
    if (reviewOf[mention] !== last) reviews.push(reviewOf[mention]);
    last = reviewOf[mention];
  }
  return reviews;
}

// The commonest first.
export function reasonsOf(mentions) {
  const groups = groupBy(mentions, (mention) => data.mentions.reason[mention]);
  groups.delete(NONE);
  const reasons = [...groups].map(([reason, own]) => ({ reason, mentions: own, reviews: reviewsOf(own) }));
  return reasons.sort((a, b) => b.reviews.length - a.reviews.length || a.reason - b.reason);
}

// How many of `reviews` are in each group or period.
export function countIn({ names, ofReview }, reviews) {
  const counts = new Array(names.length).fill(0);
  for (const review of reviews) if (ofReview[review] !== NONE) counts[ofReview[review]]++;
  return counts;
}

export function flagsOf(reviews) {
  const flags = new Uint8Array(REVIEW_COUNT);
  for (const review of reviews) flags[review] = 1;
  return flags;
}

// The mean rating, or the NPS. It is NaN without ratings.
export function averageOf(reviews) {
  const outcomes = data.outcomes ?? data.ratings ?? [];
  const known = reviews.map((review) => outcomes[review] ?? null).filter((outcome) => outcome !== null);
  return known.reduce((sum, outcome) => sum + outcome, 0) / known.length;
}

function passes(row, { groups, from, to, heldOnly }) {
  if (heldOnly && !data.held[row]) return false;
  if (from !== null && (data.days[row] === null || data.days[row] < from)) return false;
  if (to !== null && (data.days[row] === null || data.days[row] > to)) return false;
  return groups.every(([column, value]) => data.columns[column].reviews[row] === value);
}

class View {
  constructor(filters) {
    const { question } = filters;
    const counted = question === null ? data.counted : data.answered[question];
    this.filters = filters;
    this.memory = new Map();
    this.rows = [...data.ids.keys()].filter((row) => passes(row, filters));
    this.reviews = this.rows.filter((row) => counted[row]);
    this.has = flagsOf(this.reviews);
    this.all = [];
    this.ofTopic = data.topics.map(() => []);
    for (let mention = 0; mention < reviewOf.length; mention++) {
      if (!this.holds(mention)) continue;
      this.all.push(mention);
      for (const topic of lineages[data.mentions.topic[mention]]) this.ofTopic[topic].push(mention);
    }
  }

  holds(mention) {
    const { question } = this.filters;
    return this.has[reviewOf[mention]] && (question === null || data.mentions.question[mention] === question);
  }

  once(key, compute) {
    return remembered(this.memory, key, compute);
  }

  mentions(topic, kind = ANY) {
    return this.once(`mentions ${topic} ${kind}`, () => ofKind(topic === ANY ? this.all : this.ofTopic[topic], kind));
  }

  having(topic, kind = ANY) {
    return this.once(`having ${topic} ${kind}`, () => reviewsOf(this.mentions(topic, kind)));
  }

  reasons(topic, kind) {
    return this.once(`reasons ${topic} ${kind}`, () => reasonsOf(this.mentions(topic, kind)));
  }

  get calendar() {
    return this.once("calendar", () => calendarOf(this.reviews));
  }

  // By their complaints. What fits no topic is not among them.
  get topics() {
    const ahead = (a, b, kind) => this.having(b, kind).length - this.having(a, kind).length;
    return this.once("topics", () =>
      [...Array(NO_TOPIC).keys()].sort((a, b) => ahead(a, b, COMPLAINTS) || ahead(a, b, ANY)),
    );
  }

  ranking(kind) {
    const count = (topic) => this.having(topic, kind).length;
    return this.topics.filter((topic) => isLeaf(topic) && count(topic)).sort((a, b) => count(b) - count(a) || a - b);
  }

  seriesOf(topic) {
    return data.mainKinds.map((kind) => ({ topic, kind, reason: NONE, reviews: this.having(topic, kind) }));
  }

  get series() {
    return this.topics.flatMap((topic) => this.seriesOf(topic));
  }

  // The view with some of its filters changed.
  but(changes) {
    return select({ ...this.filters, ...changes });
  }
}

// `groups` holds pairs of a column and the one value that is kept. `from`, `to` and `question` may be null.
export function select({ groups = [], from = null, to = null, question = null, heldOnly = false }) {
  const filters = { groups, from, to, question, heldOnly };
  const key = JSON.stringify(filters);
  const view = views.get(key) ?? new View(filters);
  views.delete(key);
  views.set(key, view);
  if (views.size > KEPT_VIEWS + data.questions.length) views.delete(views.keys().next().value);
  return view;
}
