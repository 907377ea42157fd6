// Each section of the page, drawn from the `view` of the filtered reviews and the `state` in the address.
const IS_USUAL = data.labels[COMPLAINT] === "negative" && data.labels[PRAISE] === "positive";
const labelName = (label) => (IS_USUAL && { [COMPLAINT]: "Complaints", [PRAISE]: "Praise" }[label]) || data.labels[label];
const COMPLAINTS = IS_USUAL ? "Complaints" : `“${data.labels[COMPLAINT]}”`;
const openTopic = (view) => view.topics.find((topic) => `${topic.index}` === state.topic);
const tenths = (value) => value.toFixed(1).replace("-0.0", "0.0");
const about = (topic) => (topic ? [" about ", isolated(topic.name)] : " of any kind");
const topicLink = (id, topic) => link(id, () => go({ topic: topic.index, label: null, reason: null }, `topic-${topic.index}`), isolated(topic.name));

// `items` are `[review, marks, tone]`. A large report holds only some of the texts.
function quotes(items) {
  const kept = items.filter(([review]) => data.texts[review] !== null), column = data.columns[shownColumn()];
  const facts = (review) => [
    `${data.place} ${data.places[review]}`, data.days?.[review] != null && isoDate(data.days[review]),
    column?.values[column.reviews[review]], data.ratings?.[review] != null && `rated ${data.ratings[review]}`,
  ];
  const list = paged(make("div", { class: "quotes" }), kept, 5, ([review, marks, tone]) => quote(review, typeof marks === "function" ? marks() : marks, tone, facts(review)));
  return [list, kept.length < items.length && note(`This page holds the texts of ${number(kept.length)} of these ${counted(items.length)}.`)];
}

function mentionQuotes(mentions) {
  // Those that give a shared reason come first, as the surest of all are often untypical.
  const surest = mentions.toSorted((a, b) => (b[REASON] > 0) - (a[REASON] > 0) || (b[PERCENT] ?? 0) - (a[PERCENT] ?? 0));
  const marksOf = (own) => own.flatMap((m) => [[m[OPINION_START], m[OPINION_END], "opinion"], [m[ASPECT_START], m[ASPECT_END], "aspect"]]).filter((mark) => mark[0] != null);
  return quotes([...groupBy(surest, (mention) => mention[REVIEW])].map(([review, own]) => [review, () => marksOf(own), toneOf(own[0][LABEL])]));
}

function topicPanel(topic) {
  const labels = [...new Set([COMPLAINT, PRAISE, ...data.labels.keys()])].map((label) => [label, topic.mentions.filter((m) => m[LABEL] === label)]).filter(([, own]) => own.length);
  if (!labels.length) return make("div", { class: "panel" }, "No review speaks of this.");
  const [label, mentions] = labels.find(([each]) => `${each}` === state.label) ?? labels[0];
  const tabs = labels.map(([each, own]) => make("button", { id: `label-${each}`, class: "chip", "aria-pressed": each === label, onclick: () => go({ label: each, reason: null }) }, isolated(labelName(each)), ` ${number(reviewsOf(own).length)}`));
  const reasons = reasonsOf(topic, label), chosen = reasons.find((reason) => `${reason.index}` === state.reason), most = Math.max(...reasons.map((reason) => reason.count));
  const reasonRow = (reason) => tableRow(
    link(`reason-${reason.index}`, () => go({ label, reason: reason === chosen ? null : reason.index }, null, "quotes-title"), make(reason === chosen ? "b" : "span", {}, isolated(reason.name))),
    meter(number(reason.count), reason.count / most, toneOf(label)));
  const list = reasons[0].index > 0 && paged(table(["Reason", "Reviews"]), reasons, Math.max(6, reasons.indexOf(chosen) + 1), reasonRow);
  return make("div", { class: "panel" }, tabs, list, make("h3", { id: "quotes-title" }, "In their words", chosen && [": ", isolated(chosen.name)]), mentionQuotes(chosen?.mentions ?? mentions));
}

function topicsSection(view) {
  const total = view.reviews.length, open = openTopic(view);
  const most = view.topics.reduce((count, topic) => Math.max(count, topic.complaints.length, topic.praise.length), 0) / total;
  function row(topic) {
    const reasons = remembered(view, `reasons ${topic.index}`, () => reasonsOf(topic, COMPLAINT));
    const gist = reasons.filter((reason) => reason.index).slice(0, 3).map((reason, i) => [i > 0 && ", ", isolated(reason.name), ` (${number(reason.count)})`]);
    const button = make("button", { id: `topic-${topic.index}`, class: "topic", "aria-expanded": topic === open, onclick: () => go({ topic: topic === open ? null : topic.index, label: null, reason: null }, `topic-${topic.index}`) },
      make("span", { class: "name" }, isolated(topic.name)), shareMeter(topic.complaints.length, total, most, "bad"), shareMeter(topic.praise.length, total, most, "good"),
      gist.length > 0 && topic !== open && make("small", { class: "gist" }, gist));
    return topic === open ? [button, topicPanel(topic)] : button;
  }
  const named = view.topics.filter((topic) => topic.index !== NO_TOPIC), rest = view.topics.find((topic) => topic.index === NO_TOPIC);
  return [
    make("h2", {}, data.heading), note(view.topics.length ? "The share of reviews with each. Open one for the reasons and the quotes." : "Nothing was found in these reviews."),
    make("div", { class: "heads" }, make("span", {}), make("span", { class: "bad" }, labelName(COMPLAINT)), make("span", { class: "good" }, labelName(PRAISE))),
    ...paged(make("div", {}), named, Math.max(20, named.indexOf(open) + 1), row), rest && row(rest),
  ];
}

function foundSection(view) {
  const patterns = searchPatterns(state.q ?? ""), matches = (text) => text !== null && patterns.every((pattern) => pattern.test(text));
  if (!patterns.length) return null;
  const reviews = view.reviews.filter((review) => matches(data.texts[review])), topics = view.topics.filter((topic) => matches(topic.name)).slice(0, 10);
  const marksIn = (text) => patterns.map((pattern) => pattern.exec(text)).map((match) => [match.index, match.index + match[0].length].map((end) => [...text.slice(0, end)].length).concat("aspect"));
  return [
    make("h2", {}, `${counted(reviews.length)} with “`, isolated(state.q), "”"), data.texts.includes(null) && note("Among the texts that this page holds."),
    topics.length > 0 && make("p", {}, "See also: ", topics.map((topic, i) => [i > 0 && ", ", topicLink(`found-${topic.index}`, topic)])),
    quotes(reviews.map((review) => [review, () => marksIn(data.texts[review]), "plain"])),
  ];
}

function costsSection(view) {
  if (!data.ratings || !IS_USUAL) return null;
  const { rated, costs } = remembered(view, "costs", () => costsOf(view)), heading = make("h2", {}, "What to fix first"), unit = data.ratingUnit;
  const rule = `A topic needs ${LIMITS.complaints} rated complaints to be ranked`;
  if (!costs.length) return [heading, note(`Too few reviews to rank on: ${number(rated.length)} have a rating. ${rule}, among ${LIMITS.ratings} or more rated reviews.`)];
  const list = table(["Complaint about", `Goes with ${unit} lost (95% interval)`, "Lost from the average"]);
  list.append(...costs.map(({ topic, cost, margin, gain, isClear }, i) => tableRow(
    [isClear && `${i + 1}. `, topicLink(`cost-${topic.index}`, topic)], [tenths(cost), make("small", {}, ` (${tenths(cost - margin)} to ${tenths(cost + margin)})`)],
    isClear ? meter(gain.toFixed(2), gain / costs[0].gain, "bad") : make("small", {}, "no clear cost"))));
  return [heading, list, note("How much lower ", isolated(data.ratingName), ` is in a review with the complaint, with the other topics held fixed; then that, times how common it is. This is an association in ${counted(rated.length)}, and no proof of cause. ${rule}.`)];
}

function findings({ comparisons, found }, describe, nothing) {
  if (!comparisons) return note("There are too few reviews to compare.");
  const list = found.length > 0 && paged(make("ul", { class: "findings" }), found, 4, (each) => make("li", {}, describe(each)));
  return [list, note(`${found.length ? "Only what is beyond chance is listed" : nothing}, allowing for ${counted(comparisons, "comparison")}.`)];
}

function trendSection(view) {
  if (!data.days) return null;
  const { units, unit, periods } = remembered(view, `periods ${state.unit}`, () => periodsOf(view, state.unit)), topic = openTopic(view);
  const heading = make("h2", {}, COMPLAINTS, about(topic), " over time");
  if (!periods.length) return [heading, note("None of these reviews has a date.")];
  const counts = countsIn(periods, (topic ?? view.all).complaints), pick = (period) => go({ from: isoDate(period.start), to: isoDate(period.end), unit: null });
  const menu = make("select", { id: "unit", "aria-label": "Period", onchange: () => go({ unit: menu.value }) }, units.map((each) => make("option", { value: each }, `By ${each}`)));
  menu.value = unit;
  const figures = table(["Period", "Reviews", "Share"]);
  figures.append(...periods.map((period, i) => tableRow(link(`period-${period.start}`, () => pick(period), period.name), number(period.reviews.length), percent(counts[i] / period.reviews.length))));
  const describe = ({ topic: own, part, share, rest }) => [topicLink(`change-${own.index}`, own), `: ${share > rest ? "rose" : "fell"} from ${percent(rest)} to ${percent(share)} since ${part.name}`];
  return [
    heading, menu, trendChart(periods, counts, heading.textContent, Math.max(document.querySelector("main > div:last-child").clientWidth - 34, 280), pick),
    make("details", {}, make("summary", {}, "The figures"), figures),
    findings(remembered(view, `changes ${unit}`, () => changesOf(view, periods)), describe, "No topic rose or fell beyond chance"),
  ];
}

function groupsSection(view) {
  const column = shownColumn(), topic = openTopic(view);
  if (!data.columns.length) return null;
  const groups = remembered(view, `groups ${column}`, () => groupsOf(view, column)), counts = countsIn(groups, (topic ?? view.all).complaints);
  const row = ([group, count]) => tableRow(link(`group-${group.index}`, () => go({ [`g${column}`]: group.index }), isolated(group.name)), number(group.reviews.length), shareMeter(count, group.reviews.length, 1, "bad"));
  const describe = ({ topic: own, part, share, rest }) => [make("b", {}, isolated(part.name)), ", ", topicLink(`contrast-${part.index}-${own.index}`, own), `: ${percent(share)} against ${percent(rest)} elsewhere`];
  return [
    make("h2", {}, COMPLAINTS, about(topic), " by ", isolated(data.columns[column].name)),
    ...paged(table(["", "Reviews", "Share"]), groups.map((group, i) => [group, counts[i]]), data.columns[column].isNumeric ? 12 : 8, row),
    findings(remembered(view, `contrasts ${column}`, () => contrastsOf(view, column)), describe, "No group differs from the rest beyond chance"),
  ];
}

function coverageSection(view) {
  const kinds = remembered(view, "coverage", () => {
    const answered = new Set(reviewsOf(view.all.mentions));
    return [
      ["silent", "gave no result", view.reviews.filter((review) => !answered.has(review))],
      ["empty", "had no text, which leaves a row out of every share", view.rows.filter((row) => data.states[row] === EMPTY)],
      ["duplicate", "repeated an earlier text, which counts like any other", view.rows.filter((row) => data.states[row] === DUPLICATE)],
      data.days && ["undated", "had no usable date", view.reviews.filter((review) => data.days[review] === null)],
      data.ratings && ["unrated", "had no usable rating", view.reviews.filter((review) => data.ratings[review] === null)],
    ].filter(Boolean);
  });
  const item = ([key, words, reviews]) => make("li", {}, reviews.length ? link(`read-${key}`, () => go({ read: state.read === key ? null : key }), counted(reviews.length)) : "No review", ` ${words}.`,
    state.read === key && reviews.length > 0 && make("div", { class: "panel" }, quotes(reviews.map((review) => [review, [], "plain"]))));
  return [make("h2", {}, `What this covers: ${counted(view.rows.length, "row")}`), make("ul", {}, kinds.map(item)), data.notes.map((text) => note(text))];
}
