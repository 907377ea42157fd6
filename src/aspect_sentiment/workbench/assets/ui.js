// The small parts that all screens use.
import { useId, useLayoutEffect, useRef, useState } from "./vendor/hooks.js";
import htm from "./vendor/htm.js";
import { h } from "./vendor/preact.js";

export const html = htm.bind(h);
export const number = (value) => value.toLocaleString("en");
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const percent = (share) => `${Math.round(100 * share)}%`;
export const stem = (name) => name.replace(/\.[^.]*$/, "");
export const isTyping = (event) => event.target.matches("input:not([type=checkbox]), textarea, select");

export const Problem = ({ children }) => children && html`<p class="problem" role="alert">${children}</p>`;
export const Waiting = ({ children }) => html`<p class="faint waiting" role="status">${children}</p>`;
export const Key = ({ children }) => html`<kbd aria-hidden="true">${children}</kbd>`;

// `run` does one thing at a time, and keeps its error for showing.
export function useAction() {
  const [state, setState] = useState({});
  const isRunning = useRef(false);
  async function run(action) {
    if (isRunning.current) return;
    isRunning.current = true;
    setState({ isBusy: true });
    try {
      await action();
      setState({});
    } catch (error) {
      setState({ error: error.message });
    } finally {
      isRunning.current = false;
    }
  }
  return { ...state, run };
}

// `as` is the tag of the control, and the other properties are its own.
export function Field({ label, hint, as = "input", suggestions, ...control }) {
  const id = useId();
  const references = { "aria-describedby": hint && `${id}-hint`, list: suggestions && `${id}-list` };
  return html`<div class="field">
    <label for=${id}>${label}</label>
    <${as} id=${id} dir="auto" autocomplete="off" ...${references} ...${control} />
    ${suggestions && html`<datalist id=${references.list}>${suggestions.map((each) => html`<option value=${each} />`)}</datalist>`}
    ${hint && html`<small id="${id}-hint">${hint}</small>`}
  </div>`;
}

export const options = (pairs) => pairs.map(([value, text]) => html`<option value=${value}>${text}</option>`);

// The input is emptied after each choice, so the same file can be chosen again.
export function FileButton({ onFile, children, ...button }) {
  const input = useRef();
  function take() {
    const [file] = input.current.files;
    input.current.value = "";
    if (file) onFile(file);
  }
  return html`<button type="button" ...${button} onClick=${() => input.current.click()}>${children}</button>
    <input type="file" hidden ref=${input} onChange=${take} />`;
}

export function Dialog({ title, onClose, children }) {
  const [dialog, id] = [useRef(), useId()];
  useLayoutEffect(() => {
    const [element, opener] = [dialog.current, document.activeElement];
    element.showModal();
    element.querySelector("[autofocus]")?.select?.();
    return () => {
      element.close();
      opener?.focus({ preventScroll: true });
    };
  }, []);
  return html`<dialog ref=${dialog} aria-labelledby=${id} onClose=${onClose}>
    <h2 id=${id}>${title}</h2>
    ${children}
  </dialog>`;
}

// A dialog whose fields go to `onSubmit`. After an error it stays open, with all that was typed.
export function FormDialog({ title, verb, onSubmit, onClose, children }) {
  const { run, error, isBusy } = useAction();
  function submit(event) {
    event.preventDefault();
    const fields = Object.fromEntries(new FormData(event.currentTarget));
    run(() => onSubmit(fields).then(onClose));
  }
  function submitOnControlEnter(event) {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.currentTarget.requestSubmit();
  }
  return html`<${Dialog} title=${title} onClose=${onClose}>
    <form onSubmit=${submit} onKeyDown=${submitOnControlEnter}>
      ${children}
      <${Problem}>${error}<//>
      <div class="buttons">
        <button class="primary" aria-disabled=${isBusy}>${isBusy ? "Saving…" : verb}</button>
        <button type="button" onClick=${onClose}>Cancel</button>
      </div>
    </form>
  <//>`;
}

// The text with its `spans` marked. Offsets count code points, as Python's do. Where spans overlap, the first shows.
export function marked(text, spans) {
  const characters = Array.from(text);
  const edges = [...new Set([0, characters.length, ...spans.flatMap((span) => [span.start, span.end])])];
  return edges
    .sort((a, b) => a - b)
    .slice(0, -1)
    .map((start, index) => {
      const end = edges[index + 1];
      const words = characters.slice(start, end).join("");
      const covering = spans.filter((span) => span.start <= start && end <= span.end);
      const tags = [...new Set(covering.filter((span) => span.end === end && span.tag).map((span) => span.tag))];
      if (!covering.length) return words;
      return html`<mark class=${covering[0].style} data-tag=${tags.sort().join(",") || undefined}>${words}</mark>`;
    });
}
