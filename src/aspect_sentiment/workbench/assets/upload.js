// Confirming how an uploaded file is read. Each file starts with no choices, as it has a screen of its own.
import { link } from "./address.js";
import { post, useLoaded } from "./api.js";
import { Columns } from "./columns.js";
import { DropZone } from "./start.js";
import { counted, Field, html, number, options, Problem, stem, useAction, Waiting } from "./ui.js";
import { useState } from "./vendor/hooks.js";

const AUTOMATIC = ["", "Automatic"];
const ENCODINGS = [
  ["", "UTF-8 or Unicode"],
  ["cp1252", "Windows or Excel, Western"],
  ["cp1250", "Windows, Central European"],
  ["cp1251", "Windows, Cyrillic"],
  ["cp932", "Japanese"],
  ["gb18030", "Chinese"],
];
const SEPARATORS = [AUTOMATIC, [",", "Comma"], [";", "Semicolon"], ["tab", "Tab"], ["|", "Bar"]];
const MODELS = {
  small: "small: English, fast",
  base: "base: English, more accurate",
  large: "large: English, very slow without a GPU",
  multilingual: "multilingual",
};

function Settings({ sheets, chosen, choose, startAgain, mayLack }) {
  const setting = (name, set) => ({
    defaultValue: chosen[name] ?? "",
    onChange: (event) => set({ [name]: event.target.value.trim() || null }),
  });
  const lacks = (name, text) => html`<label class="tick">
    <input type="checkbox" checked=${chosen[name] === ""} onChange=${(event) => choose({ [name]: event.target.checked ? "" : null })} />
    ${text}
  </label>`;
  const sheetNames = [AUTOMATIC, ...sheets.map((sheet) => [sheet, sheet])];
  return html`<div class="fields">
    ${sheets.length > 1 && html`<${Field} label="Sheet" as="select" ...${setting("sheet", startAgain)}>${options(sheetNames)}<//>`}
    ${
      !sheets.length &&
      html`<${Field} label="Encoding" as="select" ...${setting("encoding", startAgain)}>${options(ENCODINGS)}<//>
        <${Field} label="Separator" as="select" ...${setting("delimiter", startAgain)}>${options(SEPARATORS)}<//>`
    }
    <${Field} label="Date format" placeholder="Automatic" hint="%d/%m/%Y is day, month, year."
      suggestions=${["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%m-%Y"]} ...${setting("date_format", choose)} />
    <${Field} label="Rating scale" placeholder="Automatic" hint="From worst to best: 1-5, or poor,fair,good."
      suggestions=${["1-5", "5-1", "1-10", "nps"]} ...${setting("rating_scale", choose)} />
    ${mayLack && html`<div>${lacks("rating_column", "It has no ratings")}${lacks("date_column", "It has no dates")}</div>`}
  </div>`;
}

function Effect({ added }) {
  const removed = added.removed ? `, and ${number(added.removed)} left out as removed` : "";
  return html`<p><strong>${counted(added.new, "new review")}</strong>, ${number(added.known)} known already${removed}.</p>
    ${
      added.changed > 0 &&
      html`<p class="warning">${counted(added.changed, "stored review")} will be replaced by what this file says.
        ${" "}A review whose text changes loses its check. Undo brings both back.</p>`
    }`;
}

function Confirm({ file, into }) {
  const [chosen, setChosen] = useState({});
  const { value, error, isLoading } = useLoaded(
    () => post(`uploads/${file}/preview`, { reading: chosen, into }),
    [chosen],
  );
  const action = useAction();
  if (error) return html`<${Problem}>${error}<//><${DropZone} analysis=${into} />`;
  if (!value) return html`<${Waiting}>Reading the file…<//>`;

  const choose = (changes) => setChosen((last) => ({ ...last, ...changes }));
  // Other cells make other columns, so the choices among the old ones go.
  const startAgain = (changes) =>
    choose({ text_column: null, rating_column: null, date_column: null, key_column: null, question: null, ...changes });
  const hasNoText = chosen.text_column?.length === 0;
  const problem = hasNoText ? "Choose at least one column to be taken for “Text”." : value.problem;
  const mayLack = into && (Boolean(value.problem) || chosen.rating_column === "" || chosen.date_column === "");
  function add(event) {
    event.preventDefault();
    const { name, model } = Object.fromEntries(new FormData(event.currentTarget));
    if (problem) return;
    action.run(async () => {
      const { analysis } = await post(`uploads/${file}/add`, { reading: chosen, into, name, model: model || null });
      location.replace(link(analysis, "codebook"));
    });
  }
  const own = ["", into ? "The analysis's own" : `The default (${value.model ?? "small"})`];
  const models = [own, ...value.models.map((model) => [model, MODELS[model] ?? model])];
  return html`<h1 dir="auto">${value.name}</h1>
    <div aria-live="polite" aria-busy=${isLoading}>
      <${Problem}>${problem}<//>
      ${!problem && value.lines.map((line) => html`<p>${line.replace(`${value.name}: `, "")}</p>`)}
      ${!problem && into && value.added && html`<${Effect} added=${value.added} />`}
    </div>
    <form class="fields go" onSubmit=${add}>
      ${!into && html`<${Field} label="Name" name="name" required defaultValue=${stem(value.name)} />`}
      <${Field} label="Model" as="select" name="model" hint=${into && "Another one reads all the stored reviews again."}>
        ${options(models)}
      <//>
      <div class="buttons">
        <button class="primary" disabled=${Boolean(problem)} aria-disabled=${action.isBusy}>${into ? "Add" : "Analyse"}</button>
        <a href=${into ? link(into, "add") : "#/"}>Choose another file</a>
      </div>
    </form>
    <${Problem}>${action.error}<//>
    <h2>Is it read as you mean it?</h2>
    <p class="faint">
      Texts are analysed, and other columns serve to compare groups. An id is optional: a later row with the same one replaces its review.
    </p>
    <${Settings} ...${{ sheets: value.sheets, chosen, choose, startAgain, mayLack }} />
    ${value.columns.length > 0 && html`<${Columns} ...${{ ...value, chosen, choose }} />`}`;
}

export function Upload({ file, into }) {
  if (file) return html`<section class="card"><${Confirm} file=${file} into=${into} /></section>`;
  return html`<section class="card narrow">
    <h1>Add an export</h1>
    <p>Only its new reviews are analysed. The codebook and your checks stay.</p>
    <${DropZone} analysis=${into} />
  </section>`;
}
