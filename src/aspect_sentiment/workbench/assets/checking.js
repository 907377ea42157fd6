// Checking one review after another.
import { Accuracy } from "./accuracy.js";
import { link } from "./address.js";
import { get, post } from "./api.js";
import { editorKey } from "./correcting.js";
import { useDesk } from "./desk.js";
import { Editor } from "./editor.js";
import { html, Key, options, Problem, useAction, Waiting } from "./ui.js";
import { useEffect, useRef, useState } from "./vendor/hooks.js";

const DRAWS = [
  ["random", "At random, to measure"],
  ["doubtful", "Where we are unsure, to teach"],
];

function NoReview({ hasTopics, skipped, onAgain }) {
  const { name } = useDesk();
  if (!hasTopics)
    return html`<p>There are no topics to check yet. <a href=${link(name, "codebook")}>Make a codebook</a> first.</p>`;
  if (skipped)
    return html`<p>Only those that you skipped are left. <button onClick=${onAgain}>Show them again</button></p>`;
  return html`<p>Every review has been checked. <a href=${link(name, "results")}>See the results</a></p>`;
}

function Queue({ draw }) {
  const desk = useDesk();
  const [shown, setShown] = useState();
  const skipped = useRef([]);
  const { run, error } = useAction();

  async function showNext() {
    const query = new URLSearchParams([
      ["random", draw === "random"],
      ...skipped.current.map((review) => ["skip", review]),
    ]);
    setShown(await get(`${desk.path}/next?${query}`));
  }
  const show = async (review) => setShown(await get(`${desk.path}/reviews/${review}`));
  function leaveOut(reviews) {
    skipped.current = reviews;
    return showNext();
  }
  async function save(codes) {
    await desk.change(`reviews/${shown.review}`, { seen: shown.version, codes }).catch(async (failure) => {
      if (failure.isConflict) await show(shown.review);
      throw failure;
    });
    await showNext();
    post(`${desk.path}/learn?only_if_due=true`).catch(() => {}); // the next check tries again
  }

  // A review that is on the screen stays there, whatever happens elsewhere. Undo brings its own back.
  const isEmpty = (shown?.review ?? null) === null;
  useEffect(() => {
    if (isEmpty) run(showNext);
  }, [desk.revision]);
  useEffect(() => {
    function follow({ detail: { direction, review } }) {
      (direction === "undo" && review !== null ? show(review) : showNext()).catch(() => setShown(undefined));
    }
    addEventListener("travelled", follow);
    return () => removeEventListener("travelled", follow);
  }, []);

  const skip = () => run(() => leaveOut([...skipped.current, shown.review]));
  function content() {
    if (!shown) return !error && html`<${Waiting}>Drawing a review…<//>`;
    if (isEmpty)
      return html`<${NoReview} hasTopics=${shown.topics.length > 0} skipped=${skipped.current.length} onAgain=${() => run(() => leaveOut([]))} />`;
    return html`<${Editor} key=${editorKey(shown)} shown=${shown} onSave=${(codes) => run(() => save(codes))} keys=${{ s: skip, z: () => desk.travel("undo") }}>
      <button onClick=${skip}>Skip <${Key}>S<//></button>
    <//>`;
  }
  return html`<${Problem}>${error}<//>${content()}`;
}

export function Checking({ draw = "random" }) {
  const { name } = useDesk();
  const setDraw = (event) => location.replace(link(name, "check", { draw: event.target.value }));
  return html`<div class="two checking">
    <section class="card">
      <div class="heading">
        <h1>Are these codes right?</h1>
        <select aria-label="Which reviews" value=${draw} onChange=${setDraw}>${options(DRAWS)}</select>
      </div>
      <${Queue} key=${draw} draw=${draw} />
    </section>
    <${Accuracy} />
  </div>`;
}
