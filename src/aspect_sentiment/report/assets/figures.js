// The figures of the reviews that the filters leave. Every share is of reviews, and never of opinions.
const data = JSON.parse(document.getElementById("data").textContent);
const [REVIEW, TOPIC, LABEL, REASON, PERCENT, ASPECT_START, ASPECT_END, OPINION_START, OPINION_END] = Array(9).keys();
const [NEW, EMPTY, DUPLICATE] = Array(3).keys();
const NO_TOPIC = 0;
const COMPLAINT = Math.max(data.labels.indexOf("negative"), 0);
const PRAISE = data.labels.includes("positive") ? data.labels.indexOf("positive") : data.labels.length - 1;
const DAY = 86_400_000;
const LIMITS = { complaints: 20, ratings: 50, group: 10, topics: 30, periods: 120 };

const isoDate = (day) => new Date(day * DAY).toISOString().slice(0, 10);
const dayOf = (text) => (text ? Date.parse(text) / DAY : NaN);
const reviewsOf = (mentions) => [...new Set(mentions.map((mention) => mention[REVIEW]))];

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    groups.has(key) ? groups.get(key).push(item) : groups.set(key, [item]);
  }
  return groups;
}

// `groups` holds pairs of a column's index and the index of the one value that is kept.
function select(groups, from, to) {
  const inDates = (day) => (isNaN(from) && isNaN(to)) || (day !== null && !(day < from) && !(day > to));
  const rows = [...data.places.keys()].filter((row) => inDates(data.days?.[row] ?? null) && groups.every(([column, value]) => data.columns[column].reviews[row] === value));
  const reviews = rows.filter((row) => data.states[row] !== EMPTY), kept = new Uint8Array(data.places.length);
  for (const review of reviews) kept[review] = 1;
  const mentions = data.mentions.filter((mention) => kept[mention[REVIEW]]);
  const topic = (index, own) => {
    const [complaints, praise] = [COMPLAINT, PRAISE].map((label) => reviewsOf(own.filter((mention) => mention[LABEL] === label)));
    return { index, name: data.topics[index], mentions: own, complaints, praise };
  };
  const topics = [...groupBy(mentions, (mention) => mention[TOPIC])].map(([index, own]) => topic(index, own));
  for (const index of data.asked) if (!topics.some((each) => each.index === index)) topics.push(topic(index, []));
  topics.sort((a, b) => (a.index === NO_TOPIC) - (b.index === NO_TOPIC) || b.complaints.length - a.complaints.length || b.mentions.length - a.mentions.length);
  const tested = topics.filter((each) => each.index !== NO_TOPIC && each.complaints.length).slice(0, LIMITS.topics);
  return { rows, reviews, topics, tested, all: topic(null, mentions), memory: new Map() };
}

function remembered(view, key, compute) {
  if (!view.memory.has(key)) view.memory.set(key, compute());
  return view.memory.get(key);
}

// Similar opinions with one label, by their number of reviews. Wording that stands alone comes last, as reason 0.
function reasonsOf(topic, label) {
  const groups = groupBy(topic.mentions.filter((mention) => mention[LABEL] === label), (mention) => mention[REASON]);
  const reasons = [...groups].map(([index, mentions]) => ({ index, name: data.reasons[index], mentions, count: reviewsOf(mentions).length }));
  return reasons.sort((a, b) => !a.index - !b.index || b.count - a.count);
}

// What a complaint goes with in the rating, beside every other complaint and praise. Rare ones share one control.
function costsOf(view) {
  const rated = view.reviews.filter((review) => data.ratings[review] !== null), features = new Map(rated.map((review) => [review, [0]]));
  const withRating = (reviews) => reviews.filter((review) => features.has(review)), ranked = [];
  let count = 1;
  const addFeature = (reviews) => {
    for (const review of reviews) features.get(review).push(count);
    return count++;
  };
  for (const kind of ["complaints", "praise"]) {
    const rare = new Set();
    for (const topic of view.topics) {
      const reviews = withRating(topic[kind]);
      if (reviews.length < LIMITS.complaints || !view.tested.includes(topic)) reviews.forEach((review) => rare.add(review));
      else if (kind === "praise") addFeature(reviews);
      else ranked.push({ topic, share: reviews.length / rated.length, feature: addFeature(reviews) });
    }
    if (rare.size) addFeature(rare);
  }
  if (rated.length < Math.max(LIMITS.ratings, 5 * count)) return { rated, costs: [] };
  const fit = regress([...features.values()], rated.map((review) => data.ratings[review]), count);
  const costs = ranked.filter((each) => fit[each.feature]).map((each) => {
    const cost = -fit[each.feature].effect, margin = fit[each.feature].margin;
    return { ...each, cost, margin, gain: cost * each.share, isClear: cost > margin };
  });
  return { rated, costs: costs.sort((a, b) => b.isClear - a.isClear || b.gain - a.gain) };
}

// Each unit gives the first day of a day's period, `later` periods on, and a name for a period.
const months = (length) => (day, later) => {
  const date = new Date(day * DAY);
  return Date.UTC(date.getUTCFullYear(), (Math.floor(date.getUTCMonth() / length) + later) * length) / DAY;
};
const UNITS = {
  day: { days: 1, first: (day, later) => day + later, name: isoDate },
  week: { days: 7, first: (day, later) => 7 * (Math.floor((day + 3) / 7) + later) - 3, name: isoDate },
  month: { days: 30, first: months(1), name: (day) => isoDate(day).slice(0, 7) },
  quarter: { days: 91, first: months(3), name: (day) => `${isoDate(day).slice(0, 4)} Q${Math.ceil(isoDate(day).slice(5, 7) / 3)}` },
  year: { days: 365, first: months(12), name: (day) => isoDate(day).slice(0, 4) },
};

// The dated reviews by period. By default the unit is the finest with few periods, and enough reviews in each.
function periodsOf(view, wanted) {
  const byDay = groupBy(view.reviews.filter((review) => data.days[review] !== null), (review) => data.days[review]);
  const days = [...byDay.keys()].sort((a, b) => a - b), span = days.at(-1) - days[0] + 1;
  if (!days.length) return { units: [], periods: [] };
  const units = Object.keys(UNITS).filter((unit) => unit === "year" || span / UNITS[unit].days <= LIMITS.periods);
  const readable = (unit) => span / UNITS[unit].days <= Math.max(4, Math.min(16, view.reviews.length / 25));
  const unit = units.includes(wanted) ? wanted : units.find(readable) ?? "year", { first, name } = UNITS[unit];
  const periods = [...groupBy(days, (day) => first(day, 0))].map(([start, own]) => (
    { start, end: first(start, 1) - 1, name: name(start), reviews: own.flatMap((day) => byDay.get(day)) }));
  return { units, unit, periods };
}

function groupsOf(view, column) {
  const { values, reviews, isNumeric } = data.columns[column];
  const groups = [...groupBy(view.reviews, (review) => reviews[review])].map(([index, own]) => ({ index, name: values[index], reviews: own }));
  return groups.sort((a, b) => (isNumeric ? a.index - b.index : b.reviews.length - a.reviews.length));
}

// How many of each part's reviews are among `reviews`.
function countsIn(parts, reviews) {
  const marked = new Uint8Array(data.places.length);
  for (const review of reviews) marked[review] = 1;
  return parts.map((part) => part.reviews.reduce((count, review) => count + marked[review], 0));
}

// The parts whose share of complaints about a topic differs from that of the rest of `whole`, by Fisher's test at 5%
// over all the `comparisons` that a reader could look at (Bonferroni).
function differences(view, parts, whole, comparisons) {
  const found = view.tested.flatMap((topic) => {
    const [all, ...counts] = countsIn([whole, ...parts], topic.complaints), size = whole.reviews.length;
    return parts.map((part, i) => ({
      topic, part, p: fisher(counts[i], part.reviews.length, all, size),
      share: counts[i] / part.reviews.length, rest: (all - counts[i]) / (size - part.reviews.length),
    }));
  });
  return found.filter((each) => each.p * comparisons < 0.05).sort((a, b) => a.p - b.p);
}

const isComparable = (part, whole) => Math.min(part.reviews.length, whole.reviews.length - part.reviews.length) >= LIMITS.group;

// For each topic, the period from which its complaints differ most clearly from those before.
function changesOf(view, periods) {
  const whole = { reviews: periods.flatMap((period) => period.reviews) }, every = Math.ceil(periods.length / 16);
  const starts = [...periods.keys()].filter((i) => (periods.length - 1 - i) % every === 0);
  const parts = starts.map((i) => ({ name: periods[i].name, reviews: periods.slice(i).flatMap((period) => period.reviews) })).filter((part) => isComparable(part, whole));
  const comparisons = parts.length * view.tested.length;
  return { comparisons, found: [...groupBy(differences(view, parts, whole, comparisons), (each) => each.topic).values()].map((own) => own[0]) };
}

function contrastsOf(view, column) {
  const comparable = (index) => remembered(view, `groups ${index}`, () => groupsOf(view, index)).filter((part) => isComparable(part, view));
  const comparisons = view.tested.length * data.columns.reduce((total, _, index) => total + comparable(index).length, 0);
  return { comparisons, found: differences(view, comparable(column), view, comparisons).filter((each) => each.share > each.rest) };
}

// The words of a query, without their English plural endings, each of which has to begin a word of a text.
function searchPatterns(query) {
  return query.trim().split(/\s+/).filter(Boolean).map((word) => {
    const stem = word.length > 3 ? word.replace(/(?<=...)(ies|y)$|(?<=[sxz]|[cs]h)es$|(?<!s)s$/i, "") : word;
    return new RegExp((/^\w/.test(stem) ? "\\b" : "") + stem.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "iu");
  });
}
