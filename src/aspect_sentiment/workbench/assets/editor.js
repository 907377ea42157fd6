// One review with its codes, to accept or to change. Checking and correcting a quote both use it.
import { TopicPicker } from "./topic_picker.js";
import { html, isTyping, Key, marked } from "./ui.js";
import { useLayoutEffect, useRef, useState } from "./vendor/hooks.js";

const LABEL_KEYS = { negative: "n", neutral: "u", positive: "p" };
const ADDING = -1;

const shows = (mark, code) => mark.topics.includes(code.topic) && (code.label ?? mark.label) === mark.label;
const firstPlace = (marks) =>
  Math.min(...marks.map((mark) => mark.text * 1e7 + ((mark.aspect ?? mark.opinion)?.[0] ?? 9e6)));

// The codes in the order of their words. Each keeps its marks when its topic or label is changed.
function firstDraft({ codes, marks }) {
  const draft = codes.map((code) => ({ ...code, marks: marks.filter((mark) => shows(mark, code)) }));
  return draft.sort((a, b) => firstPlace(a.marks) - firstPlace(b.marks) || 0);
}

function spansOf(draft, chosen, text) {
  const spans = draft.flatMap((code, index) =>
    code.marks
      .filter((mark) => mark.text === text)
      .flatMap((mark) =>
        [mark.aspect, mark.opinion]
          .filter(Boolean)
          .sort((a, b) => b[1] - a[1])
          .map((span, order) => ({ span, isLast: order === 0 })),
      )
      .map(({ span: [start, end], isLast }) => {
        const isChosen = index === chosen;
        return { start, end, isChosen, tag: isLast && index + 1, style: `${code.label} ${isChosen ? "chosen" : ""}` };
      }),
  );
  return spans.sort((a, b) => b.isChosen - a.isChosen);
}

function Texts({ texts, draft, chosen }) {
  return texts.map(
    ({ question, column, text }, index) =>
      text.trim() &&
      html`${(question || texts.length > 1) && html`<h3 dir="auto">${question ?? column}</h3>`}
        <p class="text" dir="auto">${marked(text, spansOf(draft, chosen, index))}</p>`,
  );
}

function Code({ code, topic, index, isChosen, labels, act }) {
  const label = (name) => html`<button
    class="label ${name}" aria-pressed=${code.label === name} onClick=${() => act.label(index, name)}>${name}</button>`;
  return html`<li class=${isChosen ? "chosen" : ""} aria-current=${isChosen} aria-label="${topic.name}: ${code.label ?? "mentioned"}">
    <span class="index">${index + 1}</span>
    <button class="topic" title=${topic.description} onClick=${() => act.pick(index)} dir="auto">
      ${topic.name} <small>${topic.parent}</small>
    </button>
    <span class="labels">${labels.map(label)}</span>
    <button class="remove" aria-label="Remove ${topic.name}" onClick=${() => act.remove(index)}>×</button>
  </li>`;
}

// `keys` are further ones of the screen around it, and `children` are its buttons.
export function Editor({ shown, onSave, keys = {}, children }) {
  const [original] = useState(() => firstDraft(shown));
  const [{ draft, chosen, picking }, setState] = useState({ draft: original, chosen: 0, picking: null });
  const box = useRef();
  const topics = new Map(shown.topics.map((topic) => [topic.id, topic]));
  useLayoutEffect(() => {
    if (picking === null) box.current.focus({ preventScroll: true });
  }, [picking, draft]);

  const set = (codes, index) =>
    setState({ draft: codes, chosen: Math.max(0, Math.min(index, codes.length - 1)), picking: null });
  const alter = (index, changes) => draft[index] && set(draft.with(index, { ...draft[index], ...changes }), index);
  const act = {
    choose: (index) => set(draft, index),
    label: (index, label) => alter(index, { label }),
    pick: (index) => setState({ draft, chosen: Math.max(index, 0), picking: draft[index] ? index : ADDING }),
    remove: (index) => set(draft.toSpliced(index, 1), index),
    save: () => onSave(draft.map(({ topic, label }) => ({ topic, label }))),
  };
  function onPick({ id }) {
    if (picking !== ADDING) return alter(picking, { topic: id });
    // A new code begins with the label that the model heard in words that have no code yet, or else in any.
    const spare = shown.marks.filter((mark) => !draft.some((code) => code.marks.includes(mark)));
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
    0: () => set([], 0),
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
    <div class="texts"><${Texts} texts=${shown.texts} draft=${draft} chosen=${chosen} /></div>
    <p class="faint">
      ${[`Review ${shown.review}`, shown.date, shown.rating !== null && `rated ${shown.rating}`, shown.is_checked && "checked"].filter(Boolean).join(" · ")}
    </p>
    ${draft.length ? html`<ol class="codes">${draft.map(code)}</ol>` : html`<p class="no-codes">No topic</p>`}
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
