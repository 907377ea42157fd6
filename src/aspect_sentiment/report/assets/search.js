// Finding whole words with their English inflections, and phrases as phrases. In quotation marks, only that spelling.
import { data, firstMention, marksOf, textOf } from "./data.js";

// These put no spaces between words, or join particles to them.
const UNSPACED = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Hangul}ー]`;
const SPACED_LETTER = String.raw`(?!${UNSPACED})[\p{L}\p{M}\p{N}]`;
const IS_SPACED_LETTER = new RegExp(`^${SPACED_LETTER}$`, "u");
const SENTENCE_END = /[.!?](?!\d)|[\n。！？]/;
const IRREGULAR = [
  "child children",
  "foot feet",
  "man men",
  "woman women",
  "person people",
  "tooth teeth",
  "knife knives",
  "shelf shelves",
  "mouse mice",
  "break broke broken",
  "fly flew flown",
  "pay paid",
  "sleep slept",
  "sit sat",
  "lose lost",
  "buy bought",
  "steal stole stolen",
  "freeze froze frozen",
].map((words) => words.split(" "));
// These only look like a form of another word.
const OWN_WORDS = new Set([
  "news",
  "goods",
  "evening",
  "morning",
  "earring",
  "during",
  "seed",
  "feed",
  "weed",
  "united",
  "its",
  "his",
]);

function formsOf(base) {
  const forms = [base, ...(IRREGULAR.find((words) => words[0] === base) ?? [])];
  const [stem, doubled] = [base.slice(0, -1), base + base.at(-1)];
  if (/[^aeiou]y$/.test(base)) return [...forms, `${stem}ies`, `${stem}ied`, `${base}ing`];
  if (base.endsWith("e")) return [...forms, `${base}s`, `${base}d`, `${stem}ing`, `${base}ing`];
  if (/(?:[sxzo]|[cs]h)$/.test(base)) forms.push(`${base}es`);
  if (!/(?:[sxz]|[cs]h)$/.test(base)) forms.push(`${base}s`);
  // A word of one short syllable always doubles its last letter, so "car" is not in "caring".
  if (/[^aeiou][aeiou][^aeiouwxy]$/.test(base)) forms.push(`${doubled}ed`, `${doubled}ing`);
  if (!/^[^aeiou]*[aeiou][^aeiouwxy]$/.test(base)) forms.push(`${base}ed`, `${base}ing`);
  return forms;
}

function inflections(word) {
  if (!/^[a-z]{3,}$/.test(word) || OWN_WORDS.has(word)) return [word];
  const stems = [0, 1, 2, 3, 4].map((cut) => word.slice(0, word.length - cut));
  const guesses = [...stems.flatMap((stem) => [stem, `${stem}e`, `${stem}y`]), ...IRREGULAR.map((words) => words[0])];
  const bases = guesses.filter(
    (base) => base.length > 2 && /[aeiouy]./.test(base.replace(/y$/, "yy")) && !OWN_WORDS.has(base),
  );
  const forms = bases.map(formsOf).filter((own) => own.includes(word));
  return [...new Set([word, ...forms.flat()])].filter((form) => !OWN_WORDS.has(form));
}

export function searchPattern(query) {
  const words = query
    .toLowerCase()
    .replace(/["“”„]/g, " ")
    .split(/[\s-]+/)
    .filter(Boolean);
  if (!words.length) return null;
  const isExact = /^\s*["“„].*["”“]\s*$/.test(query);
  const literal = (word) => word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replace(/['’]/g, "['’]");
  const phrase = words
    .map((word) => `(?:${(isExact ? [word] : inflections(word)).map(literal).join("|")})`)
    .join("[\\s-]+");
  const letters = [...words.join("")];
  const before = IS_SPACED_LETTER.test(letters[0]) ? `(?<!${SPACED_LETTER})` : "";
  const after = IS_SPACED_LETTER.test(letters.at(-1)) ? `(?!${SPACED_LETTER})` : "";
  // The first is quick, and spares most texts the second.
  return { rough: new RegExp(phrase, "iu"), whole: new RegExp(before + phrase + after, "giu") };
}

function matchesIn(review, pattern, question) {
  const matches = [];
  let shift = 0;
  data.held[review][0].forEach((answer, own) => {
    if ((question === null || own === question) && pattern.rough.test(answer)) {
      for (const { index, 0: words } of answer.matchAll(pattern.whole)) {
        matches.push({ start: shift + index, end: shift + index + words.length, role: "match" });
      }
    }
    shift += answer.length + 1;
  });
  return matches;
}

// The mentions whose own words a match is in, or else those of its sentence.
function mentionsAbout(review, matches) {
  const text = textOf(review);
  const own = Array.from({ length: data.mentions.perReview[review] }, (_, at) => firstMention[review] + at);
  const near = (match, isNear) => own.filter((mention) => marksOf(mention).marks.some((mark) => isNear(mark, match)));
  const overlaps = (mark, match) => mark.start < match.end && match.start < mark.end;
  const sharesSentence = (mark, match) =>
    !SENTENCE_END.test(text.slice(Math.min(mark.end, match.end), Math.max(mark.start, match.start)));
  const about = matches.flatMap((match) => {
    const direct = near(match, overlaps);
    return direct.length ? direct : near(match, sharesSentence);
  });
  return own.filter((mention) => about.includes(mention));
}

// The matches in each review of a view that has any, and the mentions that are about them.
export function search(view, pattern) {
  const matches = new Map();
  for (const review of view.reviews) {
    const own = matchesIn(review, pattern, view.filters.question);
    if (own.length) matches.set(review, own);
  }
  return { matches, mentions: [...matches].flatMap(([review, own]) => mentionsAbout(review, own)) };
}
