// The pieces that all views are made of.
import { useEffect } from "preact/hooks";
import { ago } from "./format.js";
import { html } from "./html.js";
import { href } from "./router.js";

const TITLES = {
  not_found: "Not found",
  permission_denied: "Not permitted",
  unauthenticated: "Not signed in",
  unavailable: "Unavailable",
  invalid_argument: "That cannot be used",
};

export function useTitle(title) {
  useEffect(() => {
    document.title = `${title} · Metagate`;
  }, [title]);
}

/** `tone` is good, warn, bad or accent. */
export const Badge = ({ tone = "", title, children }) => html`<span class="badge ${tone}" title=${title}>${children}</span>`;

export const Banner = ({ tone = "warn", children }) => html`<div class="banner ${tone}" role="status">${children}</div>`;

export const Empty = ({ title, children }) => html`<div class="state"><strong>${title}</strong><p>${children}</p></div>`;

export const Loading = () => html`<div class="skeleton" role="status" aria-label="Loading"><i /><i /><i /></div>`;

export const Failure = ({ error, retry }) => html`
  <div class="state failed" role="alert">
    <strong>${TITLES[error.code] ?? "Something went wrong"}</strong>
    <p>${error.message}</p>
    ${retry && error.code !== "invalid_argument" && html`<button onClick=${retry}>Try again</button>`}
  </div>`;

/** Shows what `useCall` or `useLoad` gave. Its child is a function of the data. */
export function Loaded({ of, children }) {
  if (of.error) return html`<${Failure} error=${of.error} retry=${of.reload} />`;
  return of.data ? children(of.data) : html`<${Loading} />`;
}

export const Card = ({ title, aside, children }) => html`
  <section class="card">
    ${title && html`<header><h2>${title}</h2>${aside}</header>`}
    ${children}
  </section>`;

/** `rows` are `tr` elements. In a narrow window they fold, and a cell's `data-label` stands for its heading. */
export const Table = ({ head, rows, folding = true }) => html`
  <div class="scroll ${folding ? "folding" : ""}" tabindex="0">
    <table>
      <thead><tr>${head.map((text) => html`<th scope="col">${text}</th>`)}</tr></thead>
      <tbody>${rows}</tbody>
    </table>
  </div>`;

/** `links` are [label, href, whether it is the current one]. */
export const Tabs = ({ label, links }) => html`
  <nav class="tabs" aria-label=${label}>
    ${links.map(([text, to, current]) => html`<a href=${to} aria-current=${current ? "page" : null}>${text}</a>`)}
  </nav>`;

export const AssetLink = ({ name, children }) => html`<a class="name" href=${href("asset", { name })}>${children ?? name}</a>`;

export const Time = ({ at }) => html`<time datetime=${at} title=${new Date(at).toLocaleString()}>${ago(at)}</time>`;
