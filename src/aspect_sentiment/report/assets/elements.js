// The parts that the page is drawn from. Users' text reaches it only as text nodes and attribute values, never as markup.
import { ANY, data, PRAISE } from "./data.js";

const SHAPES = ["svg", "rect", "line", "polyline", "circle", "text", "title"];

export const byId = (id) => document.getElementById(id);
export const number = (value) => value.toLocaleString("en");
export const percent = (share) => (share > 0 && share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`);
export const decimal = (value, digits = 1) => value.toFixed(digits).replace(/^-(?=[0.]+$)/, "");
export const signed = (value) => decimal(value, 0).replace(/^(?=[1-9])/, "+");
export const counted = (count, noun = "review") => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const toneOf = (kind) => ["bad", "good", "asked"][kind] ?? "plain";
export const kindName = (kind) => (kind === ANY ? "Mentions" : data.kinds[kind]);
export const preposition = (kind) => (kind === ANY ? "of" : kind === PRAISE ? "for" : "about");
export const present = (children) => children.flat(Number.POSITIVE_INFINITY).filter(Boolean);
export const joined = (items, separator) => present(items).flatMap((item, at) => (at ? [separator, item] : [item]));

export function make(tag, properties, ...children) {
  const isShape = SHAPES.includes(tag);
  const node = isShape ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (name.startsWith("on")) node[name] = value;
    else if (value !== undefined) node.setAttribute(name, value);
  }
  node.append(...present(children));
  return node;
}

export const isolated = (text) => make("bdi", {}, text);
export const note = (...children) => make("p", { class: "note" }, children);
export const link = (id, onclick, ...children) => make("button", { id, class: "link", onclick }, children);
export const options = (pairs) => pairs.map(([value, name]) => make("option", { value }, name));

export function menu(id, label, pairs, value, choose) {
  const node = make("select", { id, "aria-label": label, onchange: () => choose(node.value) }, options(pairs));
  node.value = value;
  return node;
}

export function tableRow(name, ...figures) {
  return make(
    "tr",
    {},
    make("td", {}, name),
    figures.map((figure) => make("td", { class: "figure" }, figure)),
  );
}

export function table([first, ...heads], rows) {
  const head = make(
    "tr",
    {},
    make("th", {}, first),
    heads.map((each) => make("th", { class: "figure" }, each)),
  );
  return make("div", { class: "wide" }, make("table", {}, head, rows));
}

// Shapes and not backgrounds, which a printer leaves out.
export function meter(label, length, tone, title) {
  const bar = make("rect", { width: `${100 * (length || 0)}%`, height: 12, rx: 2 });
  return make(
    "span",
    { class: `meter ${tone}`, title },
    make("span", {}, label),
    make("svg", { height: 12, "aria-hidden": true }, bar),
  );
}

export function shareMeter(count, total, most, kind) {
  return meter(
    percent(count / total || 0),
    count / total / most,
    toneOf(kind),
    `${number(count)} of ${counted(total)}`,
  );
}

const unfolded = new Set();

// Hides all but the first `size` nodes on a screen, and gives the button that shows the rest. Print shows all.
export function fold(id, nodes, size) {
  if (nodes.length <= size + 1) return null;
  const button = make("button", { id: `all-${id}`, class: "link more" });
  function show() {
    for (const node of nodes.slice(size)) node.classList.toggle("folded", !unfolded.has(id));
    button.textContent = unfolded.has(id) ? "Show fewer" : `Show all ${number(nodes.length)}`;
  }
  button.onclick = () => {
    if (!unfolded.delete(id)) unfolded.add(id);
    show();
  };
  show();
  return button;
}
