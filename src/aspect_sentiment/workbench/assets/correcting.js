// Correcting the review behind a quote, where it stands.
import { get, useLoaded } from "./api.js";
import { useDesk } from "./desk.js";
import { Editor } from "./editor.js";
import { Dialog, html, Problem, useAction } from "./ui.js";
import { useState } from "./vendor/hooks.js";

export const editorKey = (shown) => `${shown.review} ${shown.version}`;

export function Correcting({ review, onSaved, onClose }) {
  const desk = useDesk();
  const [conflicts, setConflicts] = useState(0);
  const { value: shown, error } = useLoaded(() => get(`${desk.path}/reviews/${review}`), [conflicts]);
  const action = useAction();
  async function save(codes) {
    await desk.change(`reviews/${review}`, { seen: shown.version, codes }).catch((failure) => {
      if (failure.isConflict) setConflicts(conflicts + 1);
      throw failure;
    });
    onSaved?.();
    onClose();
  }
  if (!shown && !error) return null;
  const cancel = html`<button onClick=${onClose}>Cancel</button>`;
  return html`<${Dialog} title="Correct this review" onClose=${onClose}>
    <${Problem}>${error ?? action.error}<//>
    ${shown ? html`<${Editor} key=${editorKey(shown)} shown=${shown} onSave=${(codes) => action.run(() => save(codes))}>${cancel}<//>` : cancel}
  <//>`;
}
