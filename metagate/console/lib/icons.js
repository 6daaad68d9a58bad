// Line icons on a grid of 16, for tools and for kinds of asset.
import { html } from "./html.js";

const CIRCLE = "M8 1.75a6.25 6.25 0 1 0 0 12.5 6.25 6.25 0 0 0 0-12.5";
const PATHS = new Map(
  Object.entries({
    menu: "M2 4h12M2 8h12M2 12h12",
    search: "M7 2a5 5 0 1 0 0 10A5 5 0 0 0 7 2M10.7 10.7 14 14",
    theme: "M13.5 9.5a5.75 5.75 0 1 1-7-7 5 5 0 0 0 7 7z",
    help: `${CIRCLE}M6.2 6.3a1.8 1.8 0 1 1 2.6 1.6c-.5.3-.8.6-.8 1.1M8 11.3v.1`,
    leave: "M6.5 2.5h-4v11h4M6.5 8H14M11 5l3 3-3 3",
    reload: "M13.3 9.5A5.5 5.5 0 1 1 12.8 5.3M13.5 2v3.5H10",
    chevron: "m6 4 4 4-4 4",
    catalog: "M2.5 4c0-3 11-3 11 0s-11 3-11 0v8c0 3 11 3 11 0V4M2.5 8c0 3 11 3 11 0",
    namespace: "M2 3h4.5L8 5h6v8H2z",
    table: "M2 3h12v10H2zM2 6.5h12M6.5 6.5V13",
    view: "M1.5 8c3-6 10-6 13 0-3 6-10 6-13 0M8 6.5a1.5 1.5 0 1 0 0 3 1.5 1.5 0 0 0 0-3",
    topic: "M2 4h8M5 8h9M2 12h8",
    service: "M2.5 2.5h11v4.5h-11zM2.5 9h11v4.5h-11zM5 4.75h.1M5 11.25h.1",
    dashboard: "M3 13.5V8M8 13.5v-11M13 13.5V6",
    job: "M4.5 2.5 13 8l-8.5 5.5z",
  }),
);
const OTHER = "M8 1.75 14 5v6l-6 3.25L2 11V5z";

/** Decoration only: whatever holds it carries the label. */
export const Icon = ({ name }) =>
  html`<svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d=${PATHS.get(name) ?? OTHER} /></svg>`;
