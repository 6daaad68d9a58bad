// The search view. The URL has the words, the filters, and how many pages are shown.
import { useRef } from "preact/hooks";
import { call, useLoad } from "../../lib/api.js";
import { plural } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { Empty, Failure, Loading, useTitle } from "../../lib/parts.js";
import { go, href } from "../../lib/router.js";
import { Facets } from "./facets.js";
import { isFiltered, requestOf, searchOf } from "./filters.js";
import { Hits } from "./hits.js";

const PAGE_SIZE = 25;
const TYPING_MILLISECONDS = 120;

/** Keeps the last answer until the next is there, so that the list does not blink at each key. */
function useSearch(search, pages) {
  const request = { ...requestOf(search), pageSize: PAGE_SIZE };
  const key = JSON.stringify(request);
  const last = useRef(null);
  const { data, ...state } = useLoad(`${pages} ${key}`, async (signal) => {
    const replies = last.current?.key === key ? last.current.replies.slice(0, pages) : [];
    if (!replies.length) await new Promise((resume) => setTimeout(resume, TYPING_MILLISECONDS));
    while (replies.length < pages && (!replies.length || replies.at(-1).nextPageToken)) {
      const pageToken = replies.at(-1)?.nextPageToken;
      replies.push(await call("CatalogService/Search", { ...request, pageToken }, signal));
    }
    return { key, replies };
  });
  last.current = data ?? last.current;
  const replies = last.current?.replies;
  // A hit repeats if the ranking changes between two pages.
  const hits = new Map(replies?.flatMap((reply) => reply.hits ?? []).map((hit) => [hit.name, hit]));
  return { ...state, found: replies && { ...replies.at(-1), hits: [...hits.values()] } };
}

function summary({ total = 0, approximate, hits }) {
  if (!total) return "No results";
  const shown = hits.length < total ? `, ${hits.length} shown` : "";
  return approximate
    ? `At least ${plural(total, "result")}${shown}. There may be more than were counted.`
    : `${plural(total, "result")}${shown}`;
}

function advice(search, found) {
  if (found.approximate) return "Not everything could be searched: the index may still be in the making.";
  if (isFiltered(search)) return "Try it with fewer filters.";
  return `${search.q && "Every word must match. "}Search finds what was crawled, registered or seen in lineage.`;
}

export function Search({ query }) {
  const search = searchOf(query);
  const pages = Math.max(1, parseInt(query.get("pages")) || 1);
  const { found, error, loading, reload } = useSearch(search, pages);
  useTitle(search.q ? `${search.q} · Search` : "Search");
  const more = () => loading || go("search", { ...search, pages: pages + 1 }, { replace: true });

  function results() {
    if (error) return html`<div class="card"><${Failure} error=${error} retry=${reload} /></div>`;
    if (!found) return html`<div class="card"><${Loading} /></div>`;
    if (!found.hits.length) {
      return html`<div class="card"><${Empty} title="Nothing matches">${advice(search, found)}<//></div>`;
    }
    return html`
      <${Hits} hits=${found.hits} query=${search.q} />
      ${found.nextPageToken && html`<button onClick=${more}>Show more results</button>`}`;
  }

  return html`
    <div class="stack">
      <header>
        <h1>${search.q.trim() ? `Search for “${search.q.trim()}”` : "All assets"}</h1>
        <div class="row">
          <p class="muted" role="status">${error ? "The search failed" : found ? summary(found) : "Searching…"}</p>
          ${isFiltered(search) && html`<a href=${href("search", { q: search.q })}>Clear filters</a>`}
        </div>
      </header>
      <div class="search-results">
        <div class="stack" aria-busy=${loading}>${results()}</div>
        <${Facets} search=${search} found=${(!error && found) || {}} />
      </div>
    </div>`;
}
