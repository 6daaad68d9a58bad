// The public API over HTTP. The token lasts as long as the tab.
import { useEffect, useState } from "preact/hooks";

const TOKEN = "metagate.token";

export class ApiError extends Error {
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

export const hasToken = () => Boolean(sessionStorage.getItem(TOKEN));

export function setToken(token) {
  if (token) sessionStorage.setItem(TOKEN, token);
  else sessionStorage.removeItem(TOKEN);
}

/** Gives the response, or throws an `ApiError`. */
export async function request(path, options = {}) {
  const headers = { ...options.headers };
  const token = sessionStorage.getItem(TOKEN);
  if (token) headers.Authorization = `Bearer ${token}`;
  let response;
  try {
    response = await fetch(`./${path}`, { ...options, headers });
  } catch (error) {
    throw error.name === "AbortError" ? error : new ApiError("unavailable", "Metagate cannot be reached.");
  }
  if (response.ok) return response;
  const { code = "unknown", message = `HTTP ${response.status}` } = await response.json().catch(() => ({}));
  // A late refusal of an earlier token must not sign out whoever has signed in since.
  if (code === "unauthenticated" && token === sessionStorage.getItem(TOKEN)) {
    dispatchEvent(new CustomEvent("unauthenticated", { detail: message }));
  }
  throw new ApiError(code, message);
}

/** `method` is like "CatalogService/GetAsset". Empty fields are absent from the reply. */
export async function call(method, body = {}, signal = undefined) {
  const headers = { "Content-Type": "application/json" };
  const options = { method: "POST", headers, body: JSON.stringify(body), signal };
  return (await request(`metagate.v1.${method}`, options)).json();
}

/** Runs `load(signal)` whenever `key` changes. `data` is kept during a `reload`, but never across keys. */
export function useLoad(key, load) {
  const [state, setState] = useState({});
  const [round, setRound] = useState(0);
  useEffect(() => {
    if (key === null) return;
    const stop = new AbortController();
    const settle = (outcome) => stop.signal.aborted || setState({ key, round, ...outcome });
    load(stop.signal).then((data) => settle({ data }), (error) => settle({ error }));
    return () => stop.abort();
  }, [key, round]);
  const { data, error } = state.key === key ? state : {};
  const loading = key !== null && (state.key !== key || state.round !== round);
  return { data, error, loading, reload: () => setRound((last) => last + 1) };
}

/** With a `body` of null, nothing is asked. */
export function useCall(method, body = {}) {
  return useLoad(body && JSON.stringify([method, body]), (signal) => call(method, body, signal));
}
