// The accuracy that the checks have measured so far.
import { get, useLoaded } from "./api.js";
import { useDesk } from "./desk.js";
import { counted, html, number, Problem, percent, useAction } from "./ui.js";

const range = ({ low, high }) => `${Math.round(100 * low)} to ${percent(high)}`;

function Figure({ name, meaning, estimate }) {
  if (!estimate) return null;
  return html`<div><dt>${name} <small>${meaning}</small></dt><dd>${percent(estimate.value)} <small>${range(estimate)}</small></dd></div>`;
}

function ByTopic({ topics }) {
  const line = ({ name, f1, needed }) => html`<tr>
    <th scope="row" dir="auto">${name}</th>
    <td>${f1 ? html`${percent(f1.value)} <small>${range(f1)}</small>` : html`<small>${needed ? `~${number(needed)} more checks` : "too rare to tell"}</small>`}</td>
  </tr>`;
  return html`<details><summary>F1 by topic</summary><table><tbody>${topics.map(line)}</tbody></table></details>`;
}

export function Accuracy() {
  const desk = useDesk();
  const { value, error } = useLoaded(() => get(`${desk.path}/accuracy`), [desk.revision]);
  const learning = useAction();
  if (!value) return html`<${Problem}>${error}<//>`;
  const { overall, needed, checks, unlearnt } = value;
  return html`<aside class="card" id="accuracy">
    <h2>Measured accuracy</h2>
    <p>${counted(checks, "review")} checked, ${number(overall.checked)} of them drawn at random.</p>
    ${
      needed > 0 &&
      html`<progress aria-label="Checks needed" value=${overall.checked} max=${overall.checked + needed} />
        <p><strong>${counted(needed, "more random check")}</strong> for a first figure.</p>`
    }
    <dl>
      <${Figure} name="F1" meaning="both together" estimate=${overall.f1} />
      <${Figure} name="Precision" meaning="our codes that are right" estimate=${overall.precision} />
      <${Figure} name="Recall" meaning="your codes that we find" estimate=${overall.recall} />
    </dl>
    ${overall.f1 && html`<p class="faint">Ranges are 90% intervals. Four times the checks make them about half as wide.</p>`}
    ${value.notes.map((note) => html`<p class="faint">${note}</p>`)}
    ${overall.checked > 0 && html`<${ByTopic} topics=${value.topics} />`}
    ${
      unlearnt > 0 &&
      html`<p><button onClick=${() => learning.run(() => desk.change("learn"))}>Learn from ${counted(unlearnt, "new check")} now</button></p>`
    }
    <${Problem}>${learning.error}<//>
  </aside>`;
}
