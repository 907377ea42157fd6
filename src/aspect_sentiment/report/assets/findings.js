// Differences beyond chance, as sentences.
import { openTopic } from "./address.js";
import { data, NONE } from "./data.js";
import { counted, fold, isolated, kindName, link, make, note, number, percent, preposition } from "./elements.js";

const SHOWN_FINDINGS = 5;
const MOST_FINDINGS = 200;

// As in "Complaints about comfort", or "“hard seats” (comfort)".
export function seriesName({ topic, title, kind, reason }, id) {
  const name = isolated(title ?? data.topics[topic].title);
  const words =
    reason === NONE
      ? [`${kindName(kind)} ${preposition(kind)} `, name]
      : ["“", isolated(data.reasons[reason]), "” (", name, ")"];
  return title ? words : link(id, () => openTopic(topic, kind, reason), words);
}

export function movement({ share, restShare }, before = "", after = "") {
  if (!restShare) return ` went from none${before} to ${percent(share)}${after}`;
  return ` ${share > restShare ? "rose" : "fell"} from ${percent(restShare)}${before} to ${percent(share)}${after}`;
}

export function findings(id, found, comparisons, describe, nothing) {
  if (!comparisons) return note("There are too few reviews to compare.");
  const items = found.slice(0, MOST_FINDINGS).map((each, at) => make("li", {}, describe(each, `${id}-finding-${at}`)));
  const verdict =
    found.length > MOST_FINDINGS
      ? `These are the clearest of ${number(found.length)} beyond chance`
      : "Only what is beyond chance is listed";
  return [
    found.length > 0 && [make("ul", { class: "findings" }, items), fold(`${id}-findings`, items, SHOWN_FINDINGS)],
    note(`${found.length ? verdict : nothing}, allowing for ${counted(comparisons, "comparison")}.`),
  ];
}
