// The dialogs that edit the codebook. Each says what its fields are, and what it sends of them.
import { useDesk } from "./desk.js";
import { Field, FormDialog, html, options } from "./ui.js";
import { useRef, useState } from "./vendor/hooks.js";

const LINES_HINT = "One on each line. A description may follow a colon, as in “parking: spaces, fees and signs”.";
const parentNames = (entries) => entries.filter((entry) => entry.is_parent).map((entry) => entry.name);

function Parent({ entries, ...field }) {
  return html`<${Field} label="Under" name="parent" hint="A heading, old or new. Empty for the top level." suggestions=${parentNames(entries)} ...${field} />`;
}

function Place({ entry, entries }) {
  const own = entries.find((other) => other.id === entry.parent)?.name ?? "";
  const [typed, setTyped] = useState(own);
  const parent = typed.trim() ? entries.find((other) => other.is_parent && other.name === typed.trim())?.id : null;
  const siblings = entries.filter((other) => other.parent === parent && other.id !== entry.id);
  return html`
    ${!entry.is_parent && html`<${Parent} entries=${entries} autofocus defaultValue=${own} onInput=${(event) => setTyped(event.target.value)} />`}
    <${Field} label="Place" as="select" name="before">
      ${options([["", "Last"], ...siblings.map((other) => [other.id, `Before ${other.name}`])])}
    <//>`;
}

const FORMS = {
  add: ({ entry, entries }) => ({
    title: "Add a topic",
    verb: "Add",
    fields: html`<${Field} label="Name" name="name" required autofocus />
      <${Field} label="Description" name="description" hint="Optional. What belongs here, in the words that people use." />
      <${Parent} entries=${entries} defaultValue=${entry?.is_parent ? entry.name : ""} />`,
  }),
  "add-several": () => ({
    title: "Add a list of topics",
    verb: "Add",
    fields: html`<${Field} label="Topics" as="textarea" name="lines" rows="10" required autofocus hint=${LINES_HINT} />`,
  }),
  rename: ({ entry }) => ({
    title: `Rename “${entry.name}”`,
    verb: "Rename",
    fields: html`<${Field} label="Name" name="name" required autofocus defaultValue=${entry.name} hint="A new name moves no review." />`,
  }),
  describe: ({ entry }) => ({
    title: `Describe “${entry.name}”`,
    verb: "Save",
    fields: html`<${Field} label="Description" name="description" autofocus defaultValue=${entry.description}
        hint=${!entry.is_parent && "What belongs here. The reviews are filed again by it."} />
      ${
        !entry.is_parent &&
        html`<${Field} label="Examples" as="textarea" name="examples" rows="5" defaultValue=${entry.examples.join("\n")} hint="Short phrases, one on each line." />
          <${Field} label="The model knows it as" name="read_as" required defaultValue=${entry.read_as} hint="A rename leaves this alone. Changing it moves reviews." />`
      }`,
    sent: ({ examples = "" }) => ({
      examples: examples
        .split("\n")
        .map((line) => line.trim())
        .filter(Boolean),
    }),
  }),
  move: ({ entry, entries }) => ({
    title: `Move “${entry.name}”`,
    verb: "Move",
    fields: html`<${Place} entry=${entry} entries=${entries} />`,
    sent: ({ before }) => ({ before: before || null }),
  }),
  merge: ({ entry, entries }) => ({
    title: `Merge “${entry.name}”`,
    verb: "Merge",
    fields: html`<${Field} label="Into" as="select" name="into" required autofocus hint="It gets the reviews and the checks of both.">
        ${options([["", "Choose a topic"], ...entries.filter((other) => !other.is_parent && other.id !== entry.id).map((other) => [other.id, other.name])])}
      <//>
      <${Field} label="New name" name="name" hint="Optional." />`,
  }),
  split: ({ entry, onPropose }) => ({
    title: `Split “${entry.name}”`,
    verb: "Split",
    fields: html`<${Field} label="Parts" as="textarea" name="lines" rows="5" required autofocus hint=${LINES_HINT} />
      <p><button type="button" onClick=${onPropose}>Propose parts from its reviews</button></p>`,
  }),
};

// It waits for the counts of the last change, since its fields are filled from them.
export function TopicForm({ isLoading, ...properties }) {
  const isReady = useRef(false);
  isReady.current ||= !isLoading;
  return isReady.current && html`<${OpenForm} ...${properties} />`;
}

// It edits the codebook as it was when it opened. If that has changed, the user is told once, and may then save.
function OpenForm({ action, entry, book, onSaved, onPropose, onClose }) {
  const desk = useDesk();
  const [form] = useState(() => FORMS[action]({ entry, entries: book.entries, onPropose }));
  const [first, isWarned] = [useRef(book.version), useRef(false)];
  async function submit(fields) {
    const seen = isWarned.current ? book.version : first.current;
    const body = { seen, topic: entry?.id, called: entry?.name, ...fields, ...form.sent?.(fields) };
    try {
      onSaved(await desk.change(`codebook/${action}`, body));
    } catch (error) {
      isWarned.current ||= error.isConflict;
      throw error;
    }
  }
  return html`<${FormDialog} title=${form.title} verb=${form.verb} onSubmit=${submit} onClose=${onClose}>${form.fields}<//>`;
}
