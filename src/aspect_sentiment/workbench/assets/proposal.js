// Proposed topics. Nothing changes until the user takes them.
import { useDesk } from "./desk.js";
import { counted, html, Problem, useAction } from "./ui.js";
import { useState } from "./vendor/hooks.js";

function wording({ kind, topic }, entries, count) {
  const topics = counted(count, "topic");
  if (kind === "additions") return { title: "Proposed additions", verb: `Add ${topics}` };
  if (kind === "split") {
    const name = entries.find((entry) => entry.id === topic)?.name;
    return { title: `Proposed parts of “${name}”`, verb: `Split into ${topics}` };
  }
  return {
    title: "Proposed topics",
    verb: entries.length ? `Replace the codebook by ${topics}` : `Start with ${topics}`,
  };
}

export function Proposal({ book }) {
  const [desk, { proposal }] = [useDesk(), book];
  const [names, setNames] = useState(proposal.topics.map((topic) => topic.name));
  const { run, error, isBusy } = useAction();
  const { title, verb } = wording(proposal, book.entries, names.length);
  const accept = () => run(() => desk.change("codebook/accept", { seen: book.version, proposal: proposal.id, names }));

  function line({ name, count, meaning: { parent, description, examples = [] } }) {
    const toggle = (event) =>
      setNames(event.target.checked ? [...names, name] : names.filter((other) => other !== name));
    return html`<li><label class="tick">
      <input type="checkbox" checked=${names.includes(name)} onChange=${toggle} />
      <span dir="auto">
        <strong>${name}</strong> <small>${[parent, count && counted(count, "text")].filter(Boolean).join(" · ")}</small>
        <small class="line">${description || examples.slice(0, 4).join(" · ")}</small>
      </span>
    </label></li>`;
  }
  return html`<section class="card" id="proposal">
    <h2>${title}</h2>
    <p class="faint">Found in ${counted(proposal.texts, "text")}. Untick any that you do not want. You can edit the rest afterwards.</p>
    <ul class="proposed">${proposal.topics.map(line)}</ul>
    <${Problem}>${error}<//>
    <div class="buttons">
      <button class="primary" disabled=${!names.length} aria-disabled=${isBusy} onClick=${accept}>${verb}</button>
      <button onClick=${() => run(() => desk.change("codebook/decline"))}>Discard</button>
    </div>
  </section>`;
}
