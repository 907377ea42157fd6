// Drawing the page from its address, and the filters that change the address.
import { address, go, groupKey, openTopic, readState } from "./address.js";
import { changesSection } from "./changes.js";
import { averageOf, select } from "./counts.js";
import { coverageSection } from "./coverage.js";
import { ANY, COMPLAINTS, data, PRAISE } from "./data.js";
import { byId, counted, decimal, isolated, make, options, percent, present, signed } from "./elements.js";
import { groupsSection } from "./groups.js";
import { questionsSection, rankingSection } from "./rankings.js";
import { subjectOf } from "./subjects.js";
import { foundSection, topicsSection } from "./topics.js";
import { trendSection } from "./trend.js";

const SECTIONS = {
  fix: rankingSection(0),
  likes: rankingSection(1),
  asks: rankingSection(2),
  found: foundSection,
  topics: topicsSection,
  trend: trendSection,
  periods: () => null,
  groups: groupsSection,
  changes: changesSection,
  questions: questionsSection,
  coverage: coverageSection,
};
const TYPING_PAUSE = 300; // milliseconds
let drawnAddress = null;
let isTyping = false;
let typedIn = null; // the field whose edit the last step of Back already stands for

function drawChips({ named, filters }) {
  const chip = (words, changes) =>
    make("button", { class: "chip", title: "Remove this filter", onclick: () => go(changes) }, words, " ✕");
  const chips = filters.groups.map(([column, value]) => {
    const { name, values } = data.columns[column];
    return chip([isolated(name), ": ", isolated(values[value])], { [groupKey(column)]: null });
  });
  if (filters.question !== null) chips.push(chip(isolated(named.question), { question: null }));
  if (named.from || named.to) chips.push(chip(`${named.from ?? "…"} to ${named.to ?? "…"}`, { from: null, to: null }));
  byId("chips").replaceChildren(...chips);
  return chips.length;
}

function drawFields({ named, column }) {
  const shown = { search: named.q, question: named.question, from: named.from, to: named.to };
  if (data.columns.length) {
    const { name, values, isOrdered } = data.columns[column];
    const ordered = isOrdered ? values : [...values].sort((a, b) => a.localeCompare(b));
    byId("value").replaceChildren(...options([["", "All"], ...ordered.map((value) => [value, value])]));
    Object.assign(shown, { column: name, value: named[groupKey(column)] });
  }
  for (const [id, value = ""] of Object.entries(shown)) {
    if (id !== typedIn && byId(id).value !== value) byId(id).value = value; // setting it would end a half-typed date
  }
}

function overview(view) {
  const share = (count, total = view.reviews.length) => percent(count / total);
  const facts = [counted(view.reviews.length)];
  if (view.reviews.length && data.isSentiment) {
    facts.push(
      `${share(view.having(ANY, COMPLAINTS).length)} with a complaint`,
      `${share(view.having(ANY, PRAISE).length)} with praise`,
    );
  }
  const average = averageOf(view.reviews);
  if (Number.isNaN(average)) return facts;
  if (!data.scale.isNps) return [...facts, `average rating ${decimal(average)} of ${data.scale.high}`];
  const scores = view.reviews.map((review) => data.outcomes[review]).filter((score) => score !== null);
  const [promoters, detractors] = [100, -100].map((own) =>
    share(scores.filter((score) => score === own).length, scores.length),
  );
  return [...facts, `NPS ${signed(average)} (${promoters} promoters, ${detractors} detractors)`];
}

function draw() {
  if (drawnAddress === location.hash) return;
  drawnAddress = location.hash;
  if (!isTyping) typedIn = null;
  const focused = document.activeElement.id;
  const state = readState();
  const view = select(state.filters);
  const subject = subjectOf(view, state);
  const isFiltered = drawChips(state) > 0;
  drawFields(state);
  byId("summary").textContent = overview(view).join(" · ");
  byId("trouble").textContent = state.troubles.join(" ");
  byId("trouble").hidden = !state.troubles.length;
  byId("answers").hidden = isFiltered || Boolean(subject.matches); // they speak of all reviews
  for (const [id, section] of Object.entries(SECTIONS)) {
    const parts = section(view, state, subject);
    byId(id).hidden = !parts;
    byId(id).replaceChildren(...present(parts ?? []));
  }
  if (focused && document.activeElement.id !== focused) byId(focused)?.focus({ preventScroll: true });
}

// However many keys an edit takes, it is one step of Back.
function typed(id, changes) {
  const replace = typedIn === id;
  [typedIn, isTyping] = [id, true];
  go(changes, { replace });
  isTyping = false;
}

function listenToTyping() {
  for (const id of ["from", "to"]) {
    byId(id).onchange = ({ target }) => {
      const isHalfTyped = target.validity.badInput || target.value.startsWith("0");
      if (!isHalfTyped && target.value !== (address()[id] ?? "")) typed(id, { [id]: target.value });
    };
  }
  let pause;
  byId("search").oninput = ({ target }) => {
    clearTimeout(pause);
    pause = setTimeout(() => typed("search", { q: target.value, topic: null, kind: null, reason: null }), TYPING_PAUSE);
  };
  byId("filters").addEventListener("focusin", () => {
    typedIn = null;
  });
}

function showEvidence(event) {
  event.preventDefault();
  const { dataset, hash } = event.currentTarget;
  if (dataset.topic) openTopic(Number(dataset.topic), Number(dataset.kind));
  if (!dataset.topic || hash === "#trend") byId(hash.slice(1)).scrollIntoView();
}

function start() {
  document.body.classList.remove("unscripted");
  document.body.style.setProperty("--kinds", data.mainKinds.length);
  const hidden = {
    preview: true,
    filters: false,
    question: !data.questions.length,
    "group-filter": !data.columns.length,
    "date-filter": !data.days,
  };
  for (const [id, isHidden] of Object.entries(hidden)) byId(id).hidden = isHidden;
  byId("question").append(...options([["", "All questions"], ...data.questions.map((name) => [name, name])]));
  byId("column").append(...options(data.columns.map(({ name }) => [name, name])));
  byId("question").onchange = ({ target }) => go({ question: target.value });
  byId("column").onchange = ({ target }) => go({ by: target.value });
  byId("value").onchange = ({ target }) =>
    go({ [groupKey(readState().column)]: target.value, by: byId("column").value });
  for (const anchor of byId("answers").querySelectorAll("a")) anchor.onclick = showEvidence;
  listenToTyping();
  addEventListener("hashchange", draw);
  draw();
}

start();
