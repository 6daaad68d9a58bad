// What the page's long lists share: a filter that lives in the URL, and ways to show more.
import { useEffect, useState } from "preact/hooks";
import { call, useCall } from "../../lib/api.js";
import { count } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { Empty, Failure, Loading } from "../../lib/parts.js";
import { currentRoute, go } from "../../lib/router.js";

const STEP = 100;

export function amend(values, options) {
  go("asset", { ...Object.fromEntries(currentRoute().query), ...values }, options);
}

/** Gives the text to look for, in lower case, and its input. */
export function useFilter(query, label) {
  const wanted = query.get("filter") ?? "";
  const [text, setText] = useState(wanted);
  // The URL is read afresh, since `query` lags behind fast typing.
  useEffect(() => setText(currentRoute().query.get("filter") ?? ""), [wanted]);
  const onInput = ({ target }) => {
    setText(target.value);
    amend({ filter: target.value }, { replace: true });
  };
  const input = html`<input type="search" aria-label=${label} placeholder=${label} value=${text} onInput=${onInput} />`;
  return [text.trim().toLowerCase(), input];
}

/** Gives the first of `items`, and the button for more. It starts over when `key` changes. */
export function useFirst(items, key) {
  const [state, setState] = useState({ key, limit: STEP });
  const limit = state.key === key ? state.limit : STEP;
  const more = items.length > limit && html`
    <div class="row list-end">
      <span class="muted">${count(limit)} of ${count(items.length)}</span>
      <button onClick=${() => setState({ key, limit: limit * 2 })}>Show more</button>
    </div>`;
  return [items.slice(0, limit), more];
}

/**
 * A paged call, which needs a new `key` for a new `body`. Its child is a function of the `field` of all pages
 * so far, and of the pages. `notes` has titles, by code, for the refusals that are no failure.
 */
export function Paged({ method, body, field, notes = {}, children }) {
  const first = useCall(method, body);
  const [later, setLater] = useState({ pages: [] });
  const calm = first.error && notes[first.error.code];
  if (calm) return html`<${Empty} title=${calm}>${first.error.message}<//>`;
  if (first.error) return html`<${Failure} error=${first.error} retry=${first.reload} />`;
  if (!first.data) return html`<${Loading} />`;
  const pages = [first.data, ...later.pages];
  const items = pages.flatMap((page) => page[field] ?? []);
  const pageToken = pages.at(-1).nextPageToken;
  function next() {
    if (later.busy) return;
    setLater({ pages: later.pages, busy: true });
    call(method, { ...body, pageToken }).then(
      (page) => setLater({ pages: [...later.pages, page] }),
      (error) => setLater({ pages: later.pages, error }),
    );
  }
  return html`
    ${children(items, pages)}
    ${pageToken && html`
      <div class="row list-end">
        <span class="muted">${count(items.length)} so far</span>
        <button aria-disabled=${later.busy} onClick=${next}>${later.busy ? "Loading…" : "Load more"}</button>
        ${later.error && html`<span class="field-note bad" role="alert">${later.error.message}</span>`}
      </div>`}`;
}
