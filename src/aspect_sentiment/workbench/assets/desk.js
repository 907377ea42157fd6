// What every screen of an open analysis shares: its status, and the way to change it.
import { get, post } from "./api.js";
import { useContext, useEffect, useRef, useState } from "./vendor/hooks.js";
import { createContext } from "./vendor/preact.js";

const POLL_MILLISECONDS = 1000;
const NO_WAY_BACK =
  "Its new reviews and its edits leave the analysis. Neither this nor anything else that you undid can then be redone.";

export const Desk = createContext();
export const useDesk = () => useContext(Desk);

// The status is asked for all the time, so the page follows work in the background and changes in other tabs.
export function useNewDesk(name) {
  const path = `analyses/${encodeURIComponent(name)}`;
  const [{ status, trouble }, setState] = useState({});
  const [said, say] = useState("");
  const [asked, answered] = [useRef(0), useRef(0)];
  const changes = useRef(Promise.resolve());
  const latest = useRef();

  async function refresh() {
    const turn = ++asked.current;
    const next = await get(`${path}/status`).then(
      (value) => ({ status: value, trouble: null }),
      (error) => ({ trouble: error.message }),
    );
    if (turn < answered.current) return;
    answered.current = turn;
    latest.current = next.status ?? latest.current;
    setState((last) => ({ ...last, ...next }));
  }

  useEffect(() => {
    refresh();
    const timer = setInterval(() => document.hidden || refresh(), POLL_MILLISECONDS);
    return () => clearInterval(timer);
  }, []);

  async function send(action, body) {
    try {
      const answer = await post(`${path}/${action}`, body);
      if (answer.said) say(answer.said);
      return answer;
    } finally {
      await refresh();
    }
  }

  function change(action, body) {
    const answer = send(action, body);
    changes.current = answer.catch(() => {});
    return answer;
  }

  // Undo and redo wait for this tab's last change, and take back only a step that it knows of.
  function travel(direction) {
    const answer = changes.current.then(() => {
      const step = latest.current?.[direction];
      if (step?.kind === "reviews" && !confirm(`Undo “${step.title}”? ${NO_WAY_BACK}`)) return null;
      return step && send(`history/${direction}`, { step: step.id });
    });
    changes.current = answer.catch(() => {});
    return answer;
  }

  // While reviews are added, the file changes with every batch, and screens wait for the end.
  const revision = status?.job?.keeps_others_out ? "adding" : status?.revision;
  return { name, path, status, revision, trouble, said, change, travel };
}
