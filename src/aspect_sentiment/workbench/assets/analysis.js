// The frame around an open analysis: its tabs, undo and redo, and the work in the background.
import { link } from "./address.js";
import { Checking } from "./checking.js";
import { Codebook } from "./codebook.js";
import { Desk, useDesk, useNewDesk } from "./desk.js";
import { Results } from "./results.js";
import { html, isTyping, number, Problem, stem } from "./ui.js";
import { Upload } from "./upload.js";
import { useEffect, useState } from "./vendor/hooks.js";

const AddExport = ({ file }) => html`<${Upload} key=${file} file=${file} into=${useDesk().name} />`;
const VIEWS = {
  codebook: { title: "Codebook", screen: Codebook },
  check: { title: "Check", screen: Checking },
  results: { title: "Results", screen: Results },
  add: { title: "Add an export", screen: AddExport },
};

function Work({ job }) {
  const desk = useDesk();
  const count = job.total > 0 && ` ${job.task}: ${number(job.done)} of ${number(job.total)}`;
  const cancel = html`<button disabled=${job.is_stopping} onClick=${() => desk.change("cancel")}>
    ${job.is_stopping ? "Stopping…" : "Cancel"}
  </button>`;
  return html`<div class="banner work" role="group" aria-label="Work in progress">
    <span><strong>${job.title}…</strong>${count}</span>
    ${job.done > 0 ? html`<progress key="counted" value=${job.done} max=${job.total} />` : html`<progress />`}
    ${job.can_stop && cancel}
    ${job.messages.length > 0 && html`<small>${job.messages.at(-1)}</small>`}
  </div>`;
}

function Outcome({ lines, is_failure, upload }) {
  const desk = useDesk();
  return html`<div class="banner ${is_failure ? "warning" : ""}" role=${is_failure ? "alert" : "status"}>
    <span>
      ${lines.map((line) => html`<p>${line}</p>`)}
      ${upload && html`<p>What was finished is kept. <a href=${link(desk.name, "add", { file: upload })}>Go on with this file</a></p>`}
    </span>
    <button onClick=${() => desk.change("dismiss")}>Close</button>
  </div>`;
}

function directionOf(event) {
  const [key, isCommand] = [event.key?.toLowerCase(), event.ctrlKey || event.metaKey];
  if (!isCommand || isTyping(event) || document.querySelector("dialog[open]")) return null;
  if (key === "z") return event.shiftKey ? "redo" : "undo";
  return key === "y" ? "redo" : null;
}

export function OpenAnalysis({ analysis, view, values }) {
  const desk = useNewDesk(analysis);
  const [problem, setProblem] = useState();
  const { status } = desk;
  const { title, screen } = VIEWS[view] ?? VIEWS.codebook;
  document.title = `${title} · ${stem(analysis)}`;

  async function travel(direction) {
    setProblem(null);
    const answer = await desk.travel(direction).catch((error) => setProblem(error.message));
    if (answer) dispatchEvent(new CustomEvent("travelled", { detail: { direction, review: answer.review } }));
  }
  useEffect(() => {
    function onKey(event) {
      if (!directionOf(event)) return;
      event.preventDefault();
      travel(directionOf(event));
    }
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
  useEffect(() => setProblem(null), [desk.said, view]);

  const hasNews = status?.outcome.lines.length > 0 && (status.outcome.is_failure || screen === Codebook);
  const tab = ([name, tab]) =>
    html`<a href=${link(analysis, name)} aria-current=${tab.title === title ? "page" : undefined}>${tab.title}</a>`;
  const traveller = (direction, text) => html`<button
    data-repeats aria-disabled=${!status?.[direction]} title=${status?.[direction]?.title} onClick=${() => travel(direction)}>${text}</button>`;
  return html`<${Desk} value=${{ ...desk, travel }}>
    <header><div class="bar">
      <span class="place"><a class="home" href="#/">Workbench</a> / <strong dir="auto">${stem(analysis)}</strong></span>
      <nav>${Object.entries(VIEWS).map(tab)}</nav>
      <span id="said" class="faint" role="status" dir="auto">${desk.said}</span>
      <span class="buttons">${traveller("undo", "Undo")}${traveller("redo", "Redo")}</span>
    </div></header>
    <main class=${view}>
      <${Problem}>${desk.trouble ?? problem}<//>
      ${status?.job && !desk.trouble && html`<${Work} job=${status.job} />`}
      ${hasNews && html`<${Outcome} ...${status.outcome} />`}
      ${status && html`<${screen} ...${values} />`}
    </main>
  <//>`;
}
