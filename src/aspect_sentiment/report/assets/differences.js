// What differs beyond chance among the reviews that the filters leave. differences.py explains each rule.
import { countIn, flagsOf, isLeaf } from "./counts.js";
import { data, NO_TOPIC, NONE, REVIEW_COUNT } from "./data.js";
import { splitByPeriod, startName } from "./periods.js";
import { fisher, strength } from "./statistics.js";

export const isComparable = (size, total) => Math.min(size, total - size) >= data.limits.side;
const clearestFirst = (found) => found.sort((a, b) => b.strength - a.strength);

function commonIn(series, whole) {
  const isIn = flagsOf(whole);
  const within = series.map((each) => ({ ...each, reviews: each.reviews.filter((review) => isIn[review]) }));
  return within.filter((each) => each.reviews.length >= data.limits.hits);
}

function difference(series, part, hits, size, total) {
  const allHits = series.reviews.length;
  const shares = { share: hits / size, restShare: (allHits - hits) / (total - size) };
  return { series, part, hits, size, total, ...shares, strength: strength(hits, size, allHits, total) };
}

function isBeyondChance({ series, hits, size, total }, comparisons) {
  const level = data.limits.falseAlarms / comparisons;
  return fisher(hits, size, series.reviews.length, total, level) < level;
}

// Where a part differs from the rest of the reviews in `whole`.
export function contrasts(series, parts, whole, families = 1) {
  const sizes = countIn(parts, whole);
  const compared = [...sizes.keys()].filter((part) => isComparable(sizes[part], whole.length));
  const all = commonIn(series, whole).flatMap((each) => {
    const hits = countIn(parts, each.reviews);
    return compared.map((part) => difference(each, parts.names[part], hits[part], sizes[part], whole.length));
  });
  const found = all.filter((each) => isBeyondChance(each, all.length * families));
  return { found: clearestFirst(found), comparisons: all.length };
}

// For each series that rose or fell, the period from which it differs most clearly from all before.
export function shifts(series, calendar) {
  const parts = splitByPeriod(calendar, calendar.units[0]);
  const total = calendar.dated.length;
  function since(reviews) {
    const counts = countIn(parts, reviews);
    for (let period = counts.length - 2; period >= 0; period--) counts[period] += counts[period + 1];
    return counts;
  }
  const sizes = since(calendar.dated);
  const starts = [...sizes.keys()].filter((start) => isComparable(sizes[start], total));
  const steps = starts.map((start) =>
    Math.floor(Math.log((total - sizes[start]) / sizes[start]) / data.limits.splitStep),
  );
  const tested = [...steps.keys()].filter((at) => steps[at] !== steps[at - 1]);
  const common = commonIn(series, calendar.dated);
  const comparisons = tested.length * common.length;
  const found = common.flatMap((each) => {
    const hits = since(each.reviews);
    const splits = starts.map((start) => ({
      ...difference(each, startName(parts.periods[start]), hits[start], sizes[start], total),
      day: parts.periods[start].first,
    }));
    return tested.some((at) => isBeyondChance(splits[at], comparisons)) ? [clearestFirst(splits)[0]] : [];
  });
  return { found: clearestFirst(found), comparisons };
}

// The topics and reasons whose share differs between two lists of reviews.
export function changes(view, earlier, later) {
  const parts = { names: ["later"], ofReview: new Int32Array(REVIEW_COUNT).fill(NONE) };
  for (const review of later) parts.ofReview[review] = 0;
  const ofReasons = [...view.topics.filter(isLeaf), NO_TOPIC].flatMap((topic) =>
    data.mainKinds.flatMap((kind) => view.reasons(topic, kind).map((each) => ({ ...each, topic, kind }))),
  );
  const [topics, reasons] = [view.series, ofReasons].map((series) =>
    contrasts(series, parts, earlier.concat(later), 2),
  );
  return {
    found: clearestFirst([...topics.found, ...reasons.found]),
    comparisons: topics.comparisons + reasons.comparisons,
  };
}
