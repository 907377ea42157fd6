// What the trend and the groups are about: an open topic, a search, or else any topic. All three give the same figures.
import { ofKind, reasonsOf, reviewsOf } from "./counts.js";
import { ANY, COMPLAINTS, data, HOLDS_ALL, NO_TOPIC, NONE } from "./data.js";
import { search, searchPattern } from "./search.js";

function searchSubject(filtered, query, pattern) {
  const view = filtered.but({ heldOnly: !HOLDS_ALL });
  const { matches, mentions } = view.once(`search ${query}`, () => search(view, pattern));
  const having = (kind) => (kind === ANY ? [...matches.keys()] : reviewsOf(ofKind(mentions, kind)));
  const title = `“${query.replace(/["“”„]/g, "").trim()}”`;
  return {
    view,
    title,
    matches,
    key: `search ${query}`,
    usualKind: ANY,
    mentions: (kind) => ofKind(mentions, kind),
    reasons: (kind) => reasonsOf(ofKind(mentions, kind)),
    having,
    series: [ANY, ...data.mainKinds].map((kind) => ({ title, kind, reason: NONE, reviews: having(kind) })),
    isAbout: () => true,
  };
}

// A topic is tested along with all the others, so that opening it changes no verdict.
function topicSubject(view, topic) {
  const kinds = [...data.kinds.keys(), ANY];
  return {
    view,
    topic,
    title: topic === ANY ? null : data.topics[topic].title,
    key: topic === NO_TOPIC ? "no topic" : "topics",
    usualKind: kinds.find((kind) => view.having(topic, kind).length) ?? COMPLAINTS,
    mentions: (kind) => view.mentions(topic, kind),
    reasons: (kind) => view.reasons(topic, kind),
    having: (kind) => view.having(topic, kind),
    series: topic === NO_TOPIC ? view.seriesOf(topic) : view.series,
    isAbout: (difference) => topic === ANY || difference.series.topic === topic,
  };
}

export function subjectOf(view, state) {
  const pattern = searchPattern(state.named.q ?? "");
  const subject = pattern ? searchSubject(view, state.named.q, pattern) : topicSubject(view, state.topic);
  return { ...subject, kind: state.kind === undefined ? subject.usualKind : state.kind };
}
