// Choosing a topic by typing a few letters of its name, its parent or its description.
import { html } from "./ui.js";
import { useId, useLayoutEffect, useRef, useState } from "./vendor/hooks.js";

const folded = (text) => (text ?? "").normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

// Names that begin with the letters come first, then those that hold them, and then the rest.
function matching(topics, typed) {
  const wanted = folded(typed).trim();
  function rank({ name, parent, description }) {
    const [own, all] = [folded(name), folded(`${name} ${parent ?? ""} ${description ?? ""}`)];
    const hasAll = (text) => wanted.split(/\s+/).every((word) => text.includes(word));
    return [own.startsWith(wanted), own.includes(` ${wanted}`), hasAll(own), hasAll(all)].indexOf(true);
  }
  return topics.filter((topic) => rank(topic) >= 0).sort((a, b) => rank(a) - rank(b));
}

export function TopicPicker({ topics, label, onPick, onClose }) {
  const [{ typed, position }, setState] = useState({ typed: "", position: 0 });
  const [id, input] = [useId(), useRef()];
  const found = matching(topics, typed);
  useLayoutEffect(() => {
    input.current.focus();
    input.current.closest(".picker").scrollIntoView({ block: "nearest" });
  }, []);
  useLayoutEffect(() => {
    document.getElementById(`${id}-${position}`)?.scrollIntoView({ block: "nearest" });
  }, [position]);

  function onKey(event) {
    event.stopPropagation();
    if (event.isComposing) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && found.length) setState({ typed, position: (position + step + found.length) % found.length });
    else if (event.key === "Enter" && found.length) onPick(found[position]);
    else if (event.key === "Escape") onClose();
    else return;
    event.preventDefault();
  }
  const option = (topic, index) => html`<li
    id="${id}-${index}" role="option" aria-selected=${index === position} onClick=${() => onPick(topic)} dir="auto">
    ${topic.name} <small>${[topic.parent, topic.description].filter(Boolean).join(" · ")}</small>
  </li>`;
  return html`<div class="picker">
    <div class="buttons">
      <input ref=${input} role="combobox" aria-label=${label} placeholder="${label}: type a few letters" autocomplete="off"
        aria-expanded="true" aria-controls=${id} aria-activedescendant="${id}-${position}"
        onInput=${(event) => setState({ typed: event.target.value, position: 0 })} onKeyDown=${onKey} />
      <button onClick=${onClose}>Back</button>
    </div>
    <ul id=${id} role="listbox" aria-label="Topics">${found.map(option)}</ul>
    ${!found.length && html`<p class="faint">No topic has these letters. New ones are made in the codebook.</p>`}
  </div>`;
}
