// What lies in an asset: a namespace's children, a table's partitions, a service's instances.
import { useLayoutEffect, useState } from "preact/hooks";
import { lastSegment } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { AssetLink, Banner, Empty, Table } from "../../lib/parts.js";
import { href } from "../../lib/router.js";
import { amend, Paged, useFilter, useFirst } from "./lists.js";
import { StaleBanner, State } from "./signals.js";

const NO_PARTITIONS = {
  permission_denied: "Partitions are not shown to you",
  unimplemented: "This source does not list its partitions",
};

const staleOrigin = (pages) => pages.find((page) => page.origin?.stale)?.origin;

export function Children({ asset, origin, query }) {
  const [text, input] = useFilter(query, "Filter by name");
  return html`
    <div class="row list-tools">${input}</div>
    <${Paged} method="CatalogService/ListChildren" body=${{ name: asset.name }} field="children">
      ${(children, pages) => {
        const found = children.filter((child) => lastSegment(child.name).toLowerCase().includes(text));
        const row = ({ name, kind }) => html`<tr><td><${AssetLink} name=${name}>${lastSegment(name)}<//></td><td>${kind}</td></tr>`;
        return html`
          ${!origin?.stale && html`<${StaleBanner} origin=${staleOrigin(pages)} />`}
          ${pages[0].partial && html`<${Banner}>The source could not list everything. ${pages[0].warnings?.join("; ")}<//>`}
          ${found.length > 0 && html`<${Table} head=${["Name", "Kind"]} rows=${found.map(row)} />`}
          ${!found.length && text && html`
            <${Empty} title="No name here matches"><a href=${href("search", { q: text })}>Search the whole catalog</a><//>`}
          ${!found.length && !text && html`<${Empty} title="Nothing here">It is empty, or holds nothing that you may see.<//>`}`;
      }}
    <//>`;
}

export function Partitions({ asset, query }) {
  const filter = query.get("where") ?? "";
  const [typed, setTyped] = useState(filter);
  useLayoutEffect(() => setTyped(filter), [filter]);
  const submit = (event) => {
    event.preventDefault();
    amend({ where: typed.trim() });
  };
  const row = (keys) => ({ values = [], location }) => html`
    <tr>
      ${values.map((value, at) => html`<td data-label=${keys?.[at]}><code class="unbroken">${value}</code></td>`)}
      <td><code class="muted">${location}</code></td>
    </tr>`;
  return html`
    <form class="row list-tools" onSubmit=${submit}>
      <input aria-label="Condition on partition keys" autocomplete="off"
        value=${typed} onInput=${(event) => setTyped(event.target.value)}
        placeholder="A condition, such as ${asset.partitionKeys?.[0] ?? "day"} >= '…'" />
      <button>Filter</button>
    </form>
    <${Paged} key=${filter} method="CatalogService/ListPartitions" field="partitions" notes=${NO_PARTITIONS}
      body=${{ name: asset.name, filter, pageSize: 100 }}>
      ${(partitions, pages) => html`
        <${StaleBanner} origin=${staleOrigin(pages)} />
        ${partitions.length
          ? html`<${Table} head=${[...(pages[0].partitionKeys ?? []), "Location"]}
              rows=${partitions.map(row(pages[0].partitionKeys))} />`
          : !pages.at(-1).nextPageToken && html`<${Empty} title=${filter ? "No partition matches" : "No partitions yet"} />`}`}
    <//>`;
}

function instanceRow({ id, host = "", port, health, version, properties = {} }) {
  const address = host.includes(":") ? `[${host}]` : host;
  return html`
    <tr>
      <td><code class="unbroken">${id}</code></td>
      <td><${State} of=${health} /></td>
      <td><code class="unbroken">${port ? `${address}:${port}` : host}</code></td>
      <td data-label="Version">${version}</td>
      <td class="field-note">${Object.entries(properties).sort().map((pair) => pair.join("=")).join(", ")}</td>
    </tr>`;
}

export function Instances({ asset, query }) {
  const all = asset.service.endpoints ?? [];
  const [text, input] = useFilter(query, "Filter by id, host, health or version");
  const found = all.filter((one) => [one.id, one.host, one.health, one.version].join(" ").toLowerCase().includes(text));
  const [shown, more] = useFirst(found, text);
  if (!all.length) return html`<${Empty} title="No instances">Its registry knows the service, but none of it is running.<//>`;
  return html`
    <div class="row list-tools">${input}</div>
    ${found.length
      ? html`<${Table} head=${["Instance", "Health", "Address", "Version", "Properties"]} rows=${shown.map(instanceRow)} />`
      : html`<${Empty} title="No instance matches" />`}
    ${more}`;
}
