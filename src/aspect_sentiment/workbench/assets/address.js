// Where the user is stands in the address, so a reload and Back both work, and the browser stores nothing else.
import { useEffect, useState } from "./vendor/hooks.js";

export const NEW = "new"; // in the place of an analysis's name

export function link(analysis, view, values = {}) {
  const query = new URLSearchParams(Object.entries(values).filter(([, value]) => (value ?? "") !== ""));
  return `#/${encodeURIComponent(analysis)}/${view}${query.size ? `?${query}` : ""}`;
}

function read() {
  const [path, query] = location.hash.split("?");
  const [, analysis = "", view = "codebook"] = path.split("/");
  const name = new URLSearchParams(`name=${analysis}`).get("name"); // it decodes what is malformed, too
  return { analysis: name, view, values: Object.fromEntries(new URLSearchParams(query)) };
}

export function useAddress() {
  const [address, setAddress] = useState(read);
  useEffect(() => addEventListener("hashchange", () => setAddress(read())), []);
  return address;
}
