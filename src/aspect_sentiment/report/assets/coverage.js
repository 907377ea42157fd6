// The rows that are left out of some figure, or that a reader might expect to be. Each kind opens to its texts.
import { go } from "./address.js";
import { flagsOf } from "./counts.js";
import { ANY, data } from "./data.js";
import { counted, link, make } from "./elements.js";
import { quotes } from "./quotes.js";

function gapsIn(view) {
  const hasResult = flagsOf(view.having(ANY));
  const lacking = (values) => (values ? view.reviews.filter((review) => values[review] === null) : []);
  const gaps = [
    ["silent", "gave no result", view.reviews.filter((review) => !hasResult[review])],
    ["empty", "had no text, which leaves a row out of every share", view.rows.filter((row) => !view.has[row])],
    ["repeated", "repeated an earlier text, which counts like any other", data.repeats.filter((row) => view.has[row])],
    ["undated", "had no usable date", lacking(data.days)],
    ["unrated", "had no usable rating", lacking(data.ratings)],
  ];
  return gaps.filter(([, , reviews]) => reviews.length);
}

export function coverageSection(view, state) {
  const items = view
    .once("gaps", () => gapsIn(view))
    .map(([key, words, reviews]) => {
      const isOpen = state.named.read === key;
      const toggle = link(`read-${key}`, () => go({ read: isOpen ? null : key }), counted(reviews.length));
      return make(
        "li",
        {},
        toggle,
        ` ${words}.`,
        isOpen &&
          make(
            "div",
            { class: "panel" },
            quotes(reviews, () => ({}), "plain", state.column),
          ),
      );
    });
  return [
    make("h2", {}, `What this covers: ${counted(view.rows.length, "row")}`),
    items.length > 0 && make("ul", {}, items),
  ];
}
