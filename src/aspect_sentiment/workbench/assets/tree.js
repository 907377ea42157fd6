// The codebook as a tree with counts. The arrow keys move through it, so it is one stop for the Tab key.
import { html, number, percent } from "./ui.js";

export const NO_TOPIC = "none";

function Bar({ labels = {}, reviews, most }) {
  const total = Object.values(labels).reduce((sum, count) => sum + count, 0);
  const part = (label) =>
    html`<span class=${label} style=${{ width: `${(100 * reviews * (labels[label] ?? 0)) / (total || 1) / most}%` }} />`;
  return html`<span class="parts" aria-hidden="true">${[...new Set(["negative", ...Object.keys(labels).sort()])].map(part)}</span>`;
}

export function Tree({ book, chosen, onChoose }) {
  const rows = [...book.entries, { id: NO_TOPIC, name: "Fits no topic", parent: null, reviews: book.unfitted.reviews }];
  const most = Math.max(1, ...book.entries.map((entry) => entry.reviews));
  function onKey(event) {
    const at = rows.findIndex((row) => row.id === chosen);
    const next = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: rows.length - 1 }[event.key];
    if (next === undefined) return;
    event.preventDefault();
    if (!rows[next]) return;
    onChoose(rows[next].id);
    event.currentTarget.children[next].focus();
  }
  const row = (entry) => html`<li
    key=${entry.id} role="treeitem" aria-level=${entry.parent === null ? 1 : 2} aria-selected=${entry.id === chosen}
    tabindex=${entry.id === chosen ? 0 : -1} class=${entry.is_parent ? "parent" : entry.id === NO_TOPIC ? "unfitted" : ""}
    onClick=${() => onChoose(entry.id, true)}>
    <span class="name" dir="auto">${entry.name}</span>
    <${Bar} ...${entry} most=${most} />
    <span class="count">${number(entry.reviews)}</span>
    <small>${percent(entry.reviews / (book.reviews || 1))}</small>
  </li>`;
  return html`<ul class="tree" role="tree" aria-label="Topics" onKeyDown=${onKey}>${rows.map(row)}</ul>`;
}
