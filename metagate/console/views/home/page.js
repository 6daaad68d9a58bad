// The first page: every source side by side under one root, and ways into the search.
import { useCall } from "../../lib/api.js";
import { count, lastSegment, plural } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { Banner, Card, Empty, Loaded, useTitle } from "../../lib/parts.js";
import { href } from "../../lib/router.js";
import { MountCard } from "./mount-card.js";

// Each glimpse is a call to a source, so a server with many mounts shows only the first few.
const GLIMPSES = 12;
const WAYS_IN = { kind: "By kind", owner: "By owner", tag: "By tag" };

function Cards({ title, names, mounts }) {
  const card = (name, index) => html`
    <${MountCard} key=${name} name=${name} mount=${mounts.byName.get(lastSegment(name))}
      glimpse=${index < GLIMPSES} healthChanged=${mounts.reload} />`;
  return names.length > 0 && html`<h2>${title}</h2><div class="mount-cards">${names.map(card)}</div>`;
}

function Namespace({ root, mounts }) {
  const names = root.children?.map((child) => child.name) ?? [];
  const isMount = (name) => mounts.byName.has(lastSegment(name));
  if (!names.length) {
    return html`
      <div class="card">
        <${Empty} title="Nothing to show yet">
          No source is mounted, or the policy shows you none. Sources are listed under <code>mounts</code> in the
          ${" "}server's configuration.
        <//>
      </div>`;
  }
  return html`
    <${Cards} title="Mounted sources" names=${names.filter(isMount)} mounts=${mounts} />
    <${Cards} title="From deploys and lineage" names=${names.filter((name) => !isMount(name))} mounts=${mounts} />
    ${(root.partial || root.nextPageToken) && html`<p class="muted">There may be more names than these.</p>`}`;
}

/** Left out while the search has nothing to say: the page is whole without it. */
function WaysIn() {
  const { data } = useCall("CatalogService/Search", { pageSize: 1 });
  if (!data?.facets) return null;
  const link = ({ field, value, count: number }) => html`
    <a class="way-in" href=${href("search", { [field]: value })}>
      ${value} <small>${count(number)}${data.approximate && "+"}</small>
    </a>`;
  const card = ([field, title]) => {
    const facets = data.facets.filter((facet) => facet.field === field).slice(0, 6);
    return facets.length > 0 && html`<${Card} title=${title}><div class="row">${facets.map(link)}</div><//>`;
  };
  return html`<h2>Explore</h2><div class="tiles">${Object.entries(WAYS_IN).map(card)}</div>`;
}

export function Home({ mounts }) {
  useTitle("Home");
  const root = useCall("CatalogService/ListChildren", { pageSize: 200 });
  const down = [...mounts.byName.values()].filter((mount) => mount.health === "unhealthy");
  return html`
    <div class="stack home">
      <header>
        <h1>One namespace${mounts.byName.size > 1 && `, ${count(mounts.byName.size)} sources`}</h1>
        <p class="muted">Every table, topic and service by one name and under one policy, wherever it lives.</p>
      </header>
      ${down.length > 0 &&
      html`<${Banner} tone="bad">
        ${plural(down.length, "source")} down: ${down.map((mount) => mount.name).join(", ")}.
        ${" "}<a href=${href("status")}>See the status</a>
      <//>`}
      <${Loaded} of=${root}>${(data) => html`<${Namespace} root=${data} mounts=${mounts} />`}<//>
      <${WaysIn} />
    </div>`;
}
