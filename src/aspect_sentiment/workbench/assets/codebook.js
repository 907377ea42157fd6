// The codebook: its tree beside the chosen topic, and the ways to start one.
import { link } from "./address.js";
import { download, get, upload, useLoaded } from "./api.js";
import { Correcting } from "./correcting.js";
import { useDesk } from "./desk.js";
import { Proposal } from "./proposal.js";
import { TopicForm } from "./topic_forms.js";
import { NO_TOPIC, Tree } from "./tree.js";
import { counted, FileButton, html, marked, number, Problem, stem, useAction, Waiting } from "./ui.js";
import { useState } from "./vendor/hooks.js";

function Quotes({ quotes, onCorrect }) {
  return quotes.map(
    ({ review, text, start, end, label }) => html`<blockquote key=${review} class=${label} data-review=${review}>
      <p dir="auto">${marked(text, end > start ? [{ start, end, style: label }] : [])}</p>
      <button class="link" onClick=${() => onCorrect(review)}>Correct</button>
    </blockquote>`,
  );
}

function Topic({ entry, act }) {
  const { name } = useDesk();
  const edits = entry.is_parent ? ["Rename", "Describe", "Move"] : ["Rename", "Describe", "Move", "Merge", "Split"];
  const labels = Object.entries(entry.labels).filter(([, count]) => count > 0);
  const inReport = link(name, "results", { report: new URLSearchParams({ topic: entry.name }).toString() });
  return html`<h2 dir="auto">${entry.name}</h2>
    <div class="buttons">
      ${edits.map((edit) => html`<button key=${edit} onClick=${() => act.open(edit.toLowerCase())}>${edit}</button>`)}
      <button key="delete" onClick=${act.remove}>${entry.is_parent ? "Remove the heading" : "Delete"}</button>
    </div>
    ${entry.description && html`<p dir="auto">${entry.description}</p>`}
    ${entry.examples.length > 0 && html`<p class="faint" dir="auto">Such as: ${entry.examples.join(" · ")}</p>`}
    ${entry.includes.length > 0 && html`<p class="faint" dir="auto">Merged with: ${entry.includes.join(", ")}</p>`}
    <p>
      <strong>${counted(entry.reviews, "review")}</strong>
      ${labels.map(([label, count]) => html` · <span class="toned ${label}">${number(count)} ${label}</span>`)}
      ${entry.reviews > 0 && html` · <a href=${inReport}>Read them all</a>`}
    </p>
    <${Quotes} quotes=${entry.quotes} onCorrect=${act.correct} />`;
}

function Unfitted({ unfitted, act }) {
  return html`<h2>Fits no topic</h2>
    <p>${counted(unfitted.reviews, "review")}. Some say nothing in particular, and some may need a new topic.</p>
    ${unfitted.reviews > 0 && html`<div class="buttons"><button onClick=${() => act.propose("additions")}>Propose additions</button></div>`}
    <${Quotes} quotes=${unfitted.quotes} onCorrect=${act.correct} />`;
}

function Analysing() {
  return html`<section class="card">
    <h1>Reading the reviews</h1>
    <p>The model reads each one once. You can close this page meanwhile: the work goes on, and after a restart too.</p>
  </section>`;
}

function FirstTopics({ book, act }) {
  return html`<section class="card">
    <h1>${counted(book.reviews, "review")}, and no topics yet</h1>
    <div class="ways">
      <div><button class="primary" onClick=${() => act.propose("codebook")}>Propose topics</button>
        <p class="faint">We find what people write about, and you choose.</p></div>
      <div><${FileButton} onFile=${act.bring}>Import a codebook<//>
        <p class="faint">A workbook or CSV with a column of topics, and any parents and descriptions.</p></div>
      <div><button onClick=${() => act.open("add-several")}>Add a list</button>
        <p class="faint">Type or paste the names.</p></div>
    </div>
  </section>`;
}

function Topics({ book, entry, act }) {
  return html`<div class="two">
    <section class="card">
      <div class="heading">
        <h1>Codebook</h1>
        <span class="faint">${counted(book.reviews, "review")} · <span class="toned negative">negative</span> · <span class="toned positive">positive</span></span>
      </div>
      <div class="buttons">
        <button class="primary" onClick=${() => act.open("add")}>Add a topic</button>
        <button onClick=${() => act.open("add-several")}>Add a list</button>
        <button onClick=${() => act.propose("codebook")}>Propose afresh</button>
        <${FileButton} onFile=${act.bring} title="Replaces the codebook. Topics of the same name keep their checks.">Import<//>
        <button onClick=${act.export}>Export</button>
      </div>
      <${Tree} book=${book} chosen=${entry?.id ?? NO_TOPIC} onChoose=${act.choose} />
    </section>
    <section class="card" id="topic">
      ${entry ? html`<${Topic} entry=${entry} act=${act} />` : html`<${Unfitted} unfitted=${book.unfitted} act=${act} />`}
    </section>
  </div>`;
}

export function Codebook({ topic }) {
  const desk = useDesk();
  const { value: book, error, isLoading } = useLoaded(() => get(`${desk.path}/codebook`), [desk.revision]);
  const [{ action, review }, setDialog] = useState({});
  const work = useAction();
  if (!book) return error ? !desk.trouble && html`<${Problem}>${error}<//>` : html`<${Waiting}>Counting…<//>`;

  const entry =
    topic === NO_TOPIC ? undefined : (book.entries.find((each) => `${each.id}` === topic) ?? book.entries[0]);
  const change = (name, body) => desk.change(`codebook/${name}`, { seen: book.version, ...body });
  const close = () => setDialog({});
  const act = {
    open: (name) => setDialog({ action: name }),
    correct: (number) => setDialog({ review: number }),
    remove: () => work.run(() => change("delete", { topic: entry.id, called: entry.name })),
    bring: (file) => work.run(async () => change("import", { upload: await upload(file, "codebook") })),
    export: () => work.run(() => download(`${desk.path}/codebook/export.xlsx`, `${stem(desk.name)}-codebook.xlsx`)),
    propose(kind) {
      close();
      scrollTo(0, 0);
      work.run(() => change("propose", { kind, topic: entry?.id }));
    },
    choose(id, isToBeSeen) {
      location.replace(link(desk.name, "codebook", { topic: id }));
      if (isToBeSeen) document.getElementById("topic")?.scrollIntoView({ block: "nearest" });
    },
  };
  function content() {
    if (book.entries.length) return html`<${Topics} book=${book} entry=${entry} act=${act} />`;
    if (desk.revision === "adding") return html`<${Analysing} />`;
    if (book.proposal || (isLoading && !book.reviews)) return null;
    if (book.reviews) return html`<${FirstTopics} book=${book} act=${act} />`;
    return html`<p>This analysis has no reviews. <a href=${link(desk.name, "add")}>Add an export</a></p>`;
  }
  const follow = (answer) => answer.topic !== undefined && act.choose(answer.topic);
  return html`<div class="stack" aria-busy=${isLoading || Boolean(work.isBusy)}>
    <${Problem}>${work.error ?? error}<//>
    ${book.proposal && html`<${Proposal} key=${book.proposal.id} book=${book} />`}
    ${content()}
    ${action && html`<${TopicForm} ...${{ action, entry, book, isLoading }} onSaved=${follow} onPropose=${() => act.propose("split")} onClose=${close} />`}
    ${review !== undefined && html`<${Correcting} review=${review} onClose=${close} />`}
  </div>`;
}
