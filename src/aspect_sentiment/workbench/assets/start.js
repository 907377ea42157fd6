// The first screen: start an analysis from a file, or reopen one.
import { link, NEW } from "./address.js";
import { get, upload, useLoaded } from "./api.js";
import { counted, FileButton, html, Problem, stem, useAction } from "./ui.js";

export function DropZone({ analysis = NEW }) {
  const { run, error, isBusy } = useAction();
  const take = (file) =>
    run(async () => location.assign(link(analysis, "add", { file: await upload(file, "reviews") })));
  const drop = ({ dataTransfer: { files } }) => files.length && take(files[0]);
  return html`<div class="drop" onDrop=${drop}>
    <${FileButton} class="primary" onFile=${take} aria-disabled=${isBusy}>${isBusy ? "Reading…" : "Choose a file"}<//>
    <p class="faint">Or drop it here: a workbook, CSV, JSON or text. It stays on this computer.</p>
    <${Problem}>${error}<//>
  </div>`;
}

function Listed({ name, changed, reviews, topics, note, problem }) {
  const when = new Date(1000 * changed).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
  if (problem) return html`<li><strong>${name}</strong><small>${problem}</small></li>`;
  return html`<li>
    <a href=${link(name, "codebook")} dir="auto">${stem(name)}</a>
    <small>${note ?? `${counted(reviews, "review")}, ${counted(topics, "topic")}`} · changed ${when}</small>
  </li>`;
}

export function Start() {
  const { value, error } = useLoaded(() => get("analyses"), []);
  document.title = "Workbench";
  return html`<div class="narrow">
    <${Problem}>${error}<//>
    <section class="card">
      <h1>Start from a file of feedback</h1>
      <${DropZone} />
    </section>
    ${
      value?.analyses.length > 0 &&
      html`<section class="card">
        <h2>Or reopen an analysis</h2>
        <ul class="analyses">${value.analyses.map((each) => html`<${Listed} ...${each} />`)}</ul>
      </section>`
    }
    ${value && html`<p class="faint">Each analysis is one file in ${value.folder}</p>`}
  </div>`;
}
