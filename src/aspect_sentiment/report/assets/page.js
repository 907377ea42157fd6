// The state of the page is in its address, so that a view survives a reload and Back, and can be sent on.
const byId = (id) => document.getElementById(id);
const SECTIONS = { found: foundSection, topics: topicsSection, costs: costsSection, trend: trendSection, groups: groupsSection, coverage: coverageSection };
const MENU_VALUES = 2000;
const WHOLE = select([], NaN, NaN); // the slowest view to count, and the one that readers come back to
let state, view, filterKey, drawn;

const shownColumn = () => (data.columns[state.by] ? Number(state.by) : 0);

// `focus` names an element to move to, and `reveal` one to scroll to.
function go(changes, focus, reveal) {
  location.hash = new URLSearchParams(Object.entries({ ...state, ...changes }).filter(([, value]) => value !== null && value !== ""));
  draw();
  byId(focus)?.focus({ preventScroll: true });
  const box = byId(reveal ?? focus)?.getBoundingClientRect();
  if (box && (box.top < 0 || box.bottom > innerHeight * 0.6)) byId(reveal ?? focus).scrollIntoView({ block: reveal ? "center" : "start" });
}

function drawFilters(groups) {
  const column = shownColumn(), chip = (words, changes) => make("button", { class: "chip", title: "Remove this filter", onclick: () => go(changes, "search") }, words, " ✕");
  const chips = groups.map(([index, value]) => chip([isolated(data.columns[index].name), ": ", isolated(data.columns[index].values[value])], { [`g${index}`]: null }));
  if (state.from || state.to) chips.push(chip(`${state.from ?? "…"} to ${state.to ?? "…"}`, { from: null, to: null }));
  byId("chips").replaceChildren(...chips);
  if (data.columns.length) {
    const { values, isNumeric } = data.columns[column], options = [...values.entries()].slice(0, MENU_VALUES);
    if (!isNumeric) options.sort((a, b) => a[1].localeCompare(b[1]));
    byId("value").replaceChildren(make("option", { value: "" }, "All"), ...options.map(([index, value]) => make("option", { value: index }, value)));
  }
  const shown = { column, value: state[`g${column}`], from: state.from, to: state.to, search: state.q };
  for (const [id, value] of Object.entries(shown)) if (byId(id).value !== `${value ?? ""}`) byId(id).value = value ?? "";
}

function drawSummary() {
  const total = view.reviews.length, facts = [counted(total)], rated = view.reviews.map((review) => data.ratings?.[review] ?? null).filter((rating) => rating !== null);
  if (total && IS_USUAL) facts.push(`${percent(view.all.complaints.length / total)} with a complaint`, `${percent(view.all.praise.length / total)} with praise`);
  if (rated.length) facts.push(`average rating ${(rated.reduce((sum, rating) => sum + rating) / rated.length).toFixed(1)}`);
  byId("summary").textContent = facts.join(" · ");
}

function draw() {
  if (drawn === location.hash) return;
  drawn = location.hash;
  state = Object.fromEntries(new URLSearchParams(drawn.slice(1)));
  const groups = data.columns.flatMap((column, index) => (column.values[state[`g${index}`]] === undefined ? [] : [[index, Number(state[`g${index}`])]]));
  const focused = document.activeElement.id, key = JSON.stringify([groups, state.from, state.to]);
  if (key !== filterKey) [view, filterKey] = [groups.length || state.from || state.to ? select(groups, dayOf(state.from), dayOf(state.to)) : WHOLE, key];
  drawFilters(groups);
  drawSummary();
  for (const [id, section] of Object.entries(SECTIONS)) {
    const parts = section(view);
    byId(id).hidden = !parts;
    byId(id).replaceChildren(...(parts ?? []).flat(Infinity).filter(Boolean));
  }
  if (focused) byId(focused)?.focus({ preventScroll: true });
}

let typing;
byId("group-filter").hidden = !data.columns.length;
byId("date-filter").hidden = !data.days;
byId("column").append(...data.columns.map((column, index) => make("option", { value: index }, column.name)));
byId("column").onchange = (event) => go({ by: event.target.value });
byId("value").onchange = (event) => go({ [`g${shownColumn()}`]: event.target.value });
for (const id of ["from", "to"]) byId(id).onchange = (event) => go({ [id]: event.target.value });
byId("search").oninput = (event) => {
  clearTimeout(typing);
  typing = setTimeout(() => go({ q: event.target.value }), 300);
};
addEventListener("hashchange", draw);
draw();
