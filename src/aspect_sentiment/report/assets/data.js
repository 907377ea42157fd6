// What the page holds. Reviews, topics, kinds and reasons are known by their positions, and NONE is no position.
//
// `data.mentions` has a column each for the topic, the bits of the kinds, the reason and the question, in the order of
// the reviews. `data.held[review]` is 0, or the review's answers and five numbers for each of its mentions: how good a
// quote it makes, and where its aspect and its opinion start and end.
export const data = JSON.parse(document.getElementById("data").textContent);
export const NONE = -1;
export const [COMPLAINTS, PRAISE] = [0, 1];
export const ANY = null; // as a topic or a kind
export const NO_TOPIC = data.topics.length - 1;
export const REVIEW_COUNT = data.ids.length;
export const HOLDS_ALL = !data.held.includes(0);

export const firstMention = new Int32Array(REVIEW_COUNT + 1);
export const reviewOf = new Int32Array(data.mentions.topic.length);
data.mentions.perReview.forEach((count, review) => {
  firstMention[review + 1] = firstMention[review] + count;
  reviewOf.fill(review, firstMention[review], firstMention[review + 1]);
});

export const textOf = (review) => data.held[review][0].join("\n");

export function marksOf(mention) {
  const review = reviewOf[mention];
  const at = 5 * (mention - firstMention[review]);
  const [merit, start, end, opinionStart, opinionEnd] = data.held[review][1].slice(at, at + 5);
  const marks = [
    { start: opinionStart, end: opinionEnd, role: "opinion" },
    { start, end, role: "aspect" },
  ];
  return { merit, marks: marks.filter((mark) => mark.start !== NONE) };
}

export function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (groups.has(key)) groups.get(key).push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

export function remembered(memory, key, compute) {
  if (!memory.has(key)) memory.set(key, compute());
  return memory.get(key);
}
