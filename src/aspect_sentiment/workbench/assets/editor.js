// One review with its codes, to accept or to change. Checking and correcting a quote both use it.
import { TopicPicker } from "./topic_picker.js";
import { html, isTyping, Key, marked } from "./ui.js";
import { useLayoutEffect, useRef, useState } from "./vendor/hooks.js";

const LABEL_KEYS = { negative: "n", neutral: "u", positive: "p" };
const ADDING = -1;

const shows = (mark, code) => mark.topics.includes(code.topic) && (code.label ?? mark.label) === mark.label;
const firstPlace = (marks) =>
  Math.min(...marks.map((mark) => mark.text * 1e7 + ((mark.aspect ?? mark.opinion)?.[0] ?? 9e6)));

// The codes in the order of their words. Each keeps its marks when it is changed. One that is removed stays, struck
// out, so that the numbers of the others hold.
function firstDraft({ codes, marks }) {
  const draft = codes.map((code) => ({ ...code, marks: marks.filter((mark) => shows(mark, code)) }));
  return draft.sort((a, b) => firstPlace(a.marks) - firstPlace(b.marks) || 0);
}

// The words of a mark. The last of them carry the `tag`.
function wordsOf({ aspect, opinion }, style, tag) {
  const spans = [aspect, opinion].filter(Boolean).sort((a, b) => b[1] - a[1]);
  return spans.map(([start, end], order) => ({ start, end, style, tag: order === 0 && tag }));
}

// Those of the chosen code come first, and last the opinions that have no code, where a topic may be missing.
function spansOf(marks, draft, chosen) {
  function ofCode(code) {
    const style = code.isRemoved ? "uncoded" : `${code.label} ${code === draft[chosen] ? "chosen" : ""}`;
    return code.marks
      .filter((mark) => marks.includes(mark))
      .flatMap((mark) => wordsOf(mark, style, draft.indexOf(code) + 1));
  }
  const uncoded = marks.filter((mark) => mark.opinion && !draft.some((code) => code.marks.includes(mark)));
  const rank = (code) => (code.isRemoved ? 2 : Number(code !== draft[chosen]));
  const inOrder = draft.toSorted((a, b) => rank(a) - rank(b));
  return [...inOrder.flatMap(ofCode), ...uncoded.flatMap((mark) => wordsOf(mark, "uncoded"))];
}

function Texts({ shown: { texts, marks }, draft, chosen }) {
  return texts.map(({ question, column, text }, index) => {
    const own = marks.filter((mark) => mark.text === index);
    if (!text.trim()) return null;
    return html`${(question || texts.length > 1) && html`<h3 dir="auto">${question ?? column}</h3>`}
      <p class="text" dir="auto">${marked(text, spansOf(own, draft, chosen))}</p>`;
  });
}

function Code({ code, topic, index, isChosen, labels, act }) {
  const label = (name) => html`<button
    class="label ${name}" aria-pressed=${code.label === name && !code.isRemoved} onClick=${() => act.label(index, name)}>${name}</button>`;
  const isOfWholeText = code.marks.length > 0 && code.marks.every((mark) => !mark.aspect && !mark.opinion);
  const state = code.isRemoved ? "removed" : (code.label ?? "mentioned");
  return html`<li class=${code.isRemoved ? "removed" : ""} aria-current=${isChosen} aria-label="${topic.name}: ${state}">
    <span class="index">${index + 1}</span>
    <button class="topic" title=${topic.description} onClick=${() => act.pick(index)} dir="auto">
      ${topic.name} <small>${[topic.parent, isOfWholeText && "from the whole text"].filter(Boolean).join(" · ")}</small>
    </button>
    <span class="labels">${labels.map(label)}</span>
    <button class="remove" aria-label="${code.isRemoved ? "Restore" : "Remove"} ${topic.name}" onClick=${() => act.remove(index)}>
      ${code.isRemoved ? "↺" : "×"}
    </button>
  </li>`;
}

// `keys` are further ones of the screen around it, and `children` are its buttons.
export function Editor({ shown, onSave, keys = {}, children }) {
  const [original] = useState(() => firstDraft(shown));
  const [{ draft, chosen, picking }, setState] = useState({ draft: original, chosen: 0, picking: null });
  const kept = draft.filter((code) => !code.isRemoved);
  const box = useRef();
  const topics = new Map(shown.topics.map((topic) => [topic.id, topic]));
  useLayoutEffect(() => {
    if (picking === null) box.current.focus({ preventScroll: true });
  }, [picking, draft]);
  useLayoutEffect(() => {
    if (box.current.getBoundingClientRect().top < 0) scrollTo(0, 0);
    // A click beside the review must not take the keys away from it.
    const refocus = () =>
      setTimeout(() => document.activeElement === document.body && box.current?.focus({ preventScroll: true }));
    addEventListener("click", refocus);
    return () => removeEventListener("click", refocus);
  }, []);

  const set = (codes, index) =>
    setState({ draft: codes, chosen: Math.max(0, Math.min(index, codes.length - 1)), picking: null });
  const alter = (index, changes) =>
    draft[index] && set(draft.with(index, { ...draft[index], isRemoved: false, ...changes }), index);
  const act = {
    choose: (index) => set(draft, index),
    label: (index, label) => alter(index, { label }),
    pick: (index) => setState({ draft, chosen: Math.max(index, 0), picking: draft[index] ? index : ADDING }),
    remove: (index) => alter(index, { isRemoved: !draft[index]?.isRemoved }),
    save: () => onSave(kept.map(({ topic, label }) => ({ topic, label }))),
  };
  function onPick({ id }) {
    if (picking !== ADDING) return alter(picking, { topic: id });
    // A new code begins with the label that the model heard in words that have no code yet, or else in any.
    const spare = shown.marks.filter((mark) => !kept.some((code) => code.marks.includes(mark)));
    const label = (spare.find((mark) => mark.label !== "neutral") ?? draft.at(-1) ?? shown.marks[0])?.label ?? null;
    set([...draft, { topic: id, label, marks: [] }], draft.length);
  }
  const actions = {
    enter: act.save,
    arrowdown: () => act.choose(chosen + 1),
    arrowup: () => act.choose(chosen - 1),
    t: () => act.pick(chosen),
    a: () => act.pick(ADDING),
    x: () => act.remove(chosen),
    delete: () => act.remove(chosen),
    0: () =>
      set(
        draft.map((code) => ({ ...code, isRemoved: true })),
        0,
      ),
    ...Object.fromEntries(draft.slice(0, 9).map((_, index) => [index + 1, () => act.choose(index)])),
    ...Object.fromEntries(shown.labels.map((label) => [LABEL_KEYS[label], () => act.label(chosen, label)])),
    l: () => act.label(chosen, shown.labels[(shown.labels.indexOf(draft[chosen]?.label) + 1) % shown.labels.length]),
    ...keys,
  };
  function onKey(event) {
    const key = event.key.toLowerCase();
    const isTheButtons = key === "enter" && event.target !== box.current;
    if (!actions[key] || isTheButtons || isTyping(event) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    if (!event.repeat || key.startsWith("arrow")) actions[key](); // a key that is held must not accept unread reviews
  }

  const code = (each, index) =>
    html`<${Code} ...${{ code: each, topic: topics.get(each.topic), index, isChosen: index === chosen, labels: shown.labels, act }} />`;
  const verb = draft === original ? "Accept" : "Save";
  return html`<div class="editor" ref=${box} tabindex="0" autofocus role="group" aria-label="Review ${shown.review}" onKeyDown=${onKey}>
    <div class="texts"><${Texts} shown=${shown} draft=${draft} chosen=${chosen} /></div>
    <p class="faint">
      ${[`Review ${shown.review}`, shown.date, shown.rating !== null && `rated ${shown.rating}`, shown.is_checked && "checked"].filter(Boolean).join(" · ")}
    </p>
    <ol class="codes" aria-live="polite">${draft.map(code)}</ol>
    ${!kept.length && html`<p class="no-codes">No topic</p>`}
    ${
      picking === null
        ? html`<div class="buttons actions">
            <button class="primary" onClick=${act.save}>${verb} <${Key}>Enter<//></button>
            <button onClick=${() => act.pick(ADDING)}>Add a topic <${Key}>A<//></button>
            ${children}
          </div>`
        : html`<${TopicPicker} topics=${shown.topics} label=${picking === ADDING ? "Add a topic" : "Change the topic"}
            onPick=${onPick} onClose=${() => act.choose(chosen)} />`
    }
    <p class="keys faint">
      <span><kbd>1</kbd>–<kbd>9</kbd> choose</span><span><kbd>T</kbd> topic</span>
      ${shown.labels.map((label) => LABEL_KEYS[label] && html`<span><kbd>${LABEL_KEYS[label].toUpperCase()}</kbd> ${label}</span>`)}
      ${shown.labels.some((label) => !LABEL_KEYS[label]) && html`<span><kbd>L</kbd> next label</span>`}
      <span><kbd>X</kbd> remove</span><span><kbd>0</kbd> no topic</span>
      ${keys.z && html`<span><kbd>Z</kbd> undo</span>`}
    </p>
  </div>`;
}
