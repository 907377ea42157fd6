// The report itself in a frame, with a way to correct each of its quotes, and its downloads.
import { link } from "./address.js";
import { download, post, useLoaded } from "./api.js";
import { Correcting } from "./correcting.js";
import { useDesk } from "./desk.js";
import { html, Problem, stem, useAction, Waiting } from "./ui.js";
import { useRef, useState } from "./vendor/hooks.js";

const DOWNLOADS = { html: "Page", xlsx: "Workbook", pptx: "Slides" };

// The report draws its quotes as they are asked for, so each gets its button as it appears.
function offerCorrections(page, onCorrect) {
  function addButtons() {
    for (const quote of page.querySelectorAll("blockquote[data-review]:not(:has(.correct))")) {
      const button = Object.assign(page.createElement("button"), {
        className: "link more correct",
        textContent: "Correct",
      });
      button.onclick = () => onCorrect({ review: Number(quote.dataset.review), button });
      (quote.querySelector("small") ?? quote).append(" · ", button);
    }
  }
  new MutationObserver(addButtons).observe(page.body, { childList: true, subtree: true });
  addButtons();
}

export function Results({ report = "" }) {
  const desk = useDesk();
  const [updates, setUpdates] = useState(0);
  const { value, error, isLoading } = useLoaded(() => post(`${desk.path}/report`), [updates]);
  const [quote, setQuote] = useState();
  const saving = useAction();
  const place = useRef({ hash: `#${report}`, top: null }); // in the report, which an update and a reload keep
  const [source, shown] = [useRef(), useRef()];
  if (value && shown.current !== value.revision) {
    shown.current = value.revision;
    source.current = `api/${desk.path}/report${place.current.hash}`;
  }

  function onLoad({ target: { contentWindow: frame } }) {
    const openTopic = [...frame.document.querySelectorAll("button.topic[aria-expanded=true]")].at(-1);
    frame.scrollTo(0, place.current.top ?? openTopic?.getBoundingClientRect().top ?? 0);
    frame.addEventListener("scroll", () => Object.assign(place.current, { top: frame.scrollY }));
    frame.addEventListener("hashchange", () => {
      place.current.hash = frame.location.hash;
      history.replaceState(null, "", link(desk.name, "results", { report: frame.location.hash.slice(1) }));
    });
    if (value.has_topics) offerCorrections(frame.document, setQuote);
  }
  function close() {
    setQuote(undefined);
    setTimeout(() => quote.button.focus({ preventScroll: true }));
  }
  const save = (suffix) => saving.run(() => download(`${desk.path}/report.${suffix}`, `${stem(desk.name)}.${suffix}`));
  const isStale = value && !isLoading && !desk.status.job && value.revision !== desk.status.revision;
  return html`<div class="heading">
      <span class="buttons">
        <span class="faint">Download</span>
        ${Object.entries(DOWNLOADS).map(([suffix, text]) => html`<button aria-disabled=${saving.isBusy} onClick=${() => save(suffix)}>${text}</button>`)}
        ${saving.isBusy && html`<${Waiting}>Writing it…<//>`}
      </span>
      ${isLoading && html`<${Waiting}>Making the report…<//>`}
      ${isStale && html`<button class="primary" onClick=${() => setUpdates(updates + 1)}>Update the figures</button>`}
    </div>
    <${Problem}>${saving.error ?? error}<//>
    ${value && html`<iframe key=${value.revision} title="Report" src=${source.current} onLoad=${onLoad} />`}
    ${quote && html`<${Correcting} review=${quote.review} onSaved=${() => quote.button.replaceChildren("Corrected")} onClose=${close} />`}`;
}
