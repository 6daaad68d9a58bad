// A field for an asset's full name. Search suggests names, but any may be typed: not every mount is crawled.
import { useEffect, useId, useState } from "preact/hooks";
import { call } from "./api.js";
import { html } from "./html.js";

const PAUSE_MS = 150;

/** For a form, which reads it as `name`. `value` is what it starts with; give it a `key` to start again. */
export function NameInput({ value, label = "Asset", required = true }) {
  const list = useId();
  const [typed, setTyped] = useState("");
  const [hits, setHits] = useState([]);
  useEffect(() => {
    if (!typed) return setHits([]);
    const stop = new AbortController();
    const suggest = () => call("CatalogService/Search", { query: typed, pageSize: 12 }, stop.signal)
      .then((reply) => setHits(reply.hits ?? []), () => stop.signal.aborted || setHits([]));
    const timer = setTimeout(suggest, PAUSE_MS);
    return () => {
      clearTimeout(timer);
      stop.abort();
    };
  }, [typed]);
  return html`
    <label class="field name-input">
      ${label}
      <input name="name" list=${list} defaultValue=${value ?? ""} required=${required} autocomplete="off"
        spellcheck=${false} placeholder="mount.schema.table"
        onInput=${(event) => setTyped(event.target.value.trim())} />
    </label>
    <datalist id=${list}>${hits.map((hit) => html`<option value=${hit.name} />`)}</datalist>`;
}
