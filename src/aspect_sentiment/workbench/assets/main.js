// The page: the list of analyses, a new one, or an open one.
import { NEW, useAddress } from "./address.js";
import { OpenAnalysis } from "./analysis.js";
import { Start } from "./start.js";
import { html } from "./ui.js";
import { Upload } from "./upload.js";
import { render } from "./vendor/preact.js";

function App() {
  const address = useAddress();
  const { analysis, values } = address;
  if (analysis && analysis !== NEW) return html`<${OpenAnalysis} key=${analysis} ...${address} />`;
  return html`<header><div class="bar"><a class="home" href="#/">Workbench</a></div></header>
    <main>${analysis ? html`<${Upload} key=${values.file} file=${values.file} />` : html`<${Start} />`}</main>`;
}

// The second half of a double click would land on whatever the first has brought up, such as the next review.
function ignoreSecondClick(event) {
  if (event.detail > 1 && event.target.closest("button:not([data-repeats])")) {
    event.preventDefault();
    event.stopPropagation();
  }
}

addEventListener("click", ignoreSecondClick, { capture: true });
for (const name of ["dragover", "drop"]) {
  addEventListener(name, (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
}
render(html`<${App} />`, document.getElementById("app"));
