// Picks the asset whose lineage is shown.
import { useEffect, useState } from "preact/hooks";
import { useCall } from "../../lib/api.js";
import { isContainer } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { Badge, Empty, Loaded } from "../../lib/parts.js";
import { go, href } from "../../lib/router.js";

const PAUSE_MS = 150;
const SHOWN = 12;

/** Mounts and namespaces have no lineage. */
const choices = (reply) => (reply?.hits ?? []).filter((hit) => !isContainer(hit)).slice(0, SHOWN);

export function Chooser({ query }) {
  const words = query.get("q") ?? "";
  const [text, setText] = useState(words);
  useEffect(() => {
    if (text === words) return;
    // The page may have been left by the time that this is due.
    const from = location.hash;
    const search = () => location.hash === from && go("lineage", { q: text }, { replace: true });
    const timer = setTimeout(search, PAUSE_MS);
    return () => clearTimeout(timer);
  }, [text]);
  useEffect(() => {
    if (document.activeElement.id !== "lineage-asset") setText(words);
  }, [words]);
  const found = useCall("CatalogService/Search", { query: words, pageSize: 4 * SHOWN });
  const onSubmit = (event) => {
    event.preventDefault();
    // A full name need not be in the index: its mount may not be crawled.
    const best = text === words && !text.includes(".") && choices(found.data)[0]?.name;
    if (text.trim()) go("lineage", { name: best || text.trim() });
  };
  return html`
    <div class="stack lineage-chooser">
      <div>
        <h1>Lineage</h1>
        <p class="muted">Choose an asset to see what feeds it, what it feeds, and whom to tell.</p>
      </div>
      <form class="lineage-tools" onSubmit=${onSubmit}>
        <input id="lineage-asset" type="search" aria-label="Asset" placeholder="A few words, or a full name"
          autocomplete="off" value=${text} onInput=${(event) => setText(event.target.value)} />
        <button class="primary">Show lineage</button>
      </form>
      <section class="card">
        <${Loaded} of=${found}>
          ${(reply) => choices(reply).length
            ? html`<ul>${choices(reply).map((hit) => html`<${Hit} ...${hit} />`)}</ul>`
            : html`<${Empty} title="Nothing found">An asset that search does not know opens by its full name.<//>`}
        <//>
      </section>
    </div>`;
}

const Hit = ({ name, kind, owner }) => html`
  <li class="row">
    <a class="name" href=${href("lineage", { name })}>${name}</a>
    ${kind && html`<${Badge}>${kind}<//>`}
    <span class="muted">${owner}</span>
  </li>`;
