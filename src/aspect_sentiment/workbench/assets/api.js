// Talking to the server. Addresses are relative, so each carries the token that the page's own has.
import { useEffect, useState } from "./vendor/hooks.js";

const UNREACHABLE =
  "The workbench is not running. All that you did is saved. Start it again, and open its new address.";

async function send(path, options) {
  const response = await fetch(`api/${path}`, options).catch(() => {
    throw new Error(UNREACHABLE);
  });
  if (response.ok) return response;
  const { error = response.statusText } = await response.json().catch(() => ({}));
  throw Object.assign(new Error(error), { isConflict: response.status === 409 });
}

export const get = async (path) => (await send(path)).json();

export async function post(path, body = {}) {
  const headers = { "Content-Type": "application/json" };
  return (await send(path, { method: "POST", headers, body: JSON.stringify(body) })).json();
}

// Gives the id under which the server keeps the file.
export async function upload(file, kind) {
  const response = await send(`uploads?${new URLSearchParams({ name: file.name, kind })}`, {
    method: "POST",
    body: file,
  });
  return (await response.json()).upload;
}

export async function download(path, name) {
  const href = URL.createObjectURL(await (await send(path)).blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

// What `load` gives for the latest `inputs`. The last value stays until the next is there, and a late one is dropped.
export function useLoaded(load, inputs) {
  const key = JSON.stringify(inputs);
  const [state, setState] = useState({});
  useEffect(() => {
    let isWanted = true;
    load().then(
      (value) => isWanted && setState({ key, value }),
      (error) => isWanted && setState((last) => ({ key, value: last.value, error: error.message })),
    );
    return () => {
      isWanted = false;
    };
  }, [key]);
  return { value: state.value, error: state.error, isLoading: state.key !== key };
}
