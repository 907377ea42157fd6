// Users' text reaches the page only as text nodes and attribute values, never as markup.
const data = JSON.parse(document.getElementById("data").textContent);
const [REVIEW, ASPECT, LABEL, PERCENT, QUOTE, START, END] = [0, 1, 2, 3, 4, 5, 6];
const USUAL = new Map([["positive", "#1f7a70"], ["neutral", "#6f7785"], ["negative", "#c8452f"]]);
const OTHERS = ["#2f66b0", "#a86208", "#7a4fb0", "#3f7d2c", "#b03a76", "#5c6470"];
const colours = data.labels.map((label, index) => USUAL.get(label) ?? OTHERS[index % OTHERS.length]);
const find = (selector) => document.querySelector(selector);
const number = (value) => value.toLocaleString("en");
let scope = { name: "All aspects", mentions: data.mentions };

function make(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function groupBy(mentions, names, indexOf) {
  const groups = names.map((name, index) => ({ name, index, mentions: [] }));
  for (const mention of mentions) groups[indexOf(mention)]?.mentions.push(mention);
  return groups;
}

const byLabel = (mentions) => groupBy(mentions, data.labels, (mention) => mention[LABEL]);
const byFacet = (facet) => groupBy(scope.mentions, facet.values, (mention) => facet.reviews[mention[REVIEW]]);
const ranked = (groups) => groups.filter((g) => g.mentions.length).sort((a, b) => b.mentions.length - a.mentions.length);

// Draws a page of items at a time, so that the size of the data does not slow the page.
function list(box, items, size, draw, from = 0) {
  if (from === 0) box.replaceChildren(items.length ? "" : "None.");
  box.append(...items.slice(from, from + size).map(draw));
  if (from + size < items.length) {
    const more = make("button", { className: "link" }, `Show more (${number(items.length - from - size)} left)`);
    more.onclick = () => { more.remove(); list(box, items, size, draw, from + size); };
    box.append(more);
  }
}

function showQuotes(title, mentions, reveal = true) {
  find("#quotes h2").textContent = `Quotes: ${title} (${number(mentions.length)})`;
  list(find("#quotes div"), [...mentions].sort((a, b) => b[PERCENT] - a[PERCENT]), 8, (mention) => {
    const text = data.quotes[mention[QUOTE]], colour = colours[mention[LABEL]];
    const mark = make("mark", { style: `background: ${colour}` }, text.slice(mention[START], mention[END]));
    const note = make("small", {}, ` row ${mention[REVIEW] + 1}, ${data.labels[mention[LABEL]]} ${mention[PERCENT]}%`);
    return make("blockquote", { style: `border-color: ${colour}` }, text.slice(0, mention[START]), mark, text.slice(mention[END]), note);
  });
  if (reveal) find("#quotes h2").scrollIntoView({ block: "nearest" });
}

function bar(group, pick, style = "", showShares = false) {
  const parts = byLabel(group.mentions).filter((part) => part.mentions.length).map((part) => {
    const share = Math.round((100 * part.mentions.length) / group.mentions.length);
    return make("button", {
      title: `${group.name}: ${number(part.mentions.length)} ${part.name} (${share}%)`,
      style: `flex-grow: ${part.mentions.length}; background: ${colours[part.index]}`,
      onclick: () => pick(group, `${group.name}, ${part.name}`, part.mentions),
    }, showShares && share >= 10 ? `${share}%` : "");
  });
  return make("div", { className: "bar", style }, ...parts);
}

function row(group, pick, chart = bar(group, pick, "", true)) {
  const name = make("button", { className: "name", title: group.name, onclick: () => pick(group, group.name, group.mentions) }, group.name);
  return make("div", { className: "row" }, name, chart, make("span", { className: "count" }, number(group.mentions.length)));
}

const pickWithinScope = (group, title, mentions) => showQuotes(`${scope.name}, ${title}`, mentions);

function showBreakdown() {
  const facet = data.breakdowns[find("#breakdown select").selectedIndex];
  list(find("#breakdown div"), ranked(byFacet(facet)), 8, (group) => row(group, pickWithinScope));
}

function showTrend() {
  const groups = byFacet(data.trend), most = Math.max(1, ...groups.map((group) => group.mentions.length));
  const columns = groups.map((group) => bar(group, pickWithinScope, `height: ${(100 * group.mentions.length) / most}%`));
  find("#trend h2").textContent = `Mentions by ${data.trend.name} (at most ${number(most)})`;
  find("#trend div").replaceChildren(
    make("div", { className: "columns" }, ...columns),
    make("div", { className: "axis" }, make("small", {}, groups[0].name), make("small", {}, groups.at(-1).name)),
  );
}

function setScope(group) {
  scope = group;
  find("#scope span").textContent = group.name;
  find("#scope button").hidden = group === everything;
  if (data.trend) showTrend();
  if (data.breakdowns.length) showBreakdown();
}

const everything = scope;
const aspects = groupBy(data.mentions, data.aspects, (mention) => mention[ASPECT]);

function pickAspect(group, title, mentions) {
  setScope(aspects[group.index]);
  showQuotes(title, mentions);
}

function showAspects() {
  const query = find("#aspects input").value.trim().toLowerCase();
  list(find("#aspects div"), ranked(aspects.filter((group) => group.name.toLowerCase().includes(query))), 20, (group) => row(group, pickAspect));
}

function showTop(id, label) {
  const mentions = byLabel(data.mentions).find((part) => part.name === label)?.mentions;
  find(id).hidden = !mentions;
  const top = ranked(groupBy(mentions ?? [], data.aspects, (mention) => mention[ASPECT])).slice(0, 6);
  list(find(`${id} div`), top, 6, (group) => row(group, pickAspect, bar(group, pickAspect, `width: ${(100 * group.mentions.length) / top[0].mentions.length}%`)));
}

function showEverything() {
  setScope(everything);
  showQuotes(everything.name, everything.mentions, false);
}

find("#summary").textContent = `${number(data.reviews)} reviews, ${number(data.mentions.length)} mentions of ${number(data.aspects.length)} aspects`;
for (const part of byLabel(data.mentions)) {
  const share = Math.round((100 * part.mentions.length) / Math.max(data.mentions.length, 1));
  find("#legend").append(make("span", { className: "swatch", style: `background: ${colours[part.index]}` }), `${part.name} ${share}%`);
}
find("#trend").hidden = !data.trend;
find("#breakdown").hidden = !data.breakdowns.length;
find("#breakdown select").append(...data.breakdowns.map((facet) => make("option", {}, facet.name)));
find("#breakdown select").onchange = showBreakdown;
find("#aspects input").oninput = showAspects;
find("#scope button").onclick = showEverything;
showTop("#complaints", "negative");
showTop("#praise", "positive");
showAspects();
showEverything();
