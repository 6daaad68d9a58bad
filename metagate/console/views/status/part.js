// A part of the page: it refreshes by itself, and stands or fails alone.
import { useEffect } from "preact/hooks";
import { useLoad } from "../../lib/api.js";
import { html } from "../../lib/html.js";
import { Card, Empty, Loaded } from "../../lib/parts.js";

// Without it, a call that hangs would leave old figures looking current.
const PATIENCE_MS = 30_000;

export const isRefused = ({ error }) => ["permission_denied", "unauthenticated"].includes(error?.code);

/** Loads again `seconds` after each answer, while the tab is visible. A refusal is audited, so it is not repeated. */
export function usePolled(seconds, load) {
  const part = useLoad("", (signal) => load(AbortSignal.any([signal, AbortSignal.timeout(PATIENCE_MS)])));
  const resting = part.loading || isRefused(part);
  useEffect(() => {
    if (resting) return;
    const stop = new AbortController();
    const timer = setTimeout(() => {
      if (document.hidden) document.addEventListener("visibilitychange", part.reload, { signal: stop.signal });
      else part.reload();
    }, seconds * 1000);
    return () => {
      clearTimeout(timer);
      stop.abort();
    };
  }, [resting, part.data, part.error]);
  return part;
}

/** `needs` says who may see it. Its child is a function of the data. */
export const Part = ({ title, aside, of, needs, children }) => html`
  <${Card} title=${title} aside=${aside}>
    ${of.error?.code === "permission_denied"
      ? html`<${Empty} title="Not shown to your role">This needs ${needs}.<//>`
      : html`<${Loaded} of=${of}>${children}<//>`}
  <//>`;

/** Rounded down, so that only all is 100%. */
export const percent = (share) => (share === undefined ? "–" : `${Math.floor(share * 1000 + 1e-9) / 10}%`);

/** The figure is always written beside it. `mark` is where a threshold lies. */
export const Meter = ({ share = 0, mark, tone }) => html`
  <div class="gauge ${tone}" aria-hidden="true">
    <i style=${{ width: `${share * 100}%` }} />
    ${mark !== undefined && html`<b style=${{ left: `${mark * 100}%` }} />`}
  </div>`;
