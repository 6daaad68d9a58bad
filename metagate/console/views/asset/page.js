// One asset: a mount, a namespace, a table, a service or anything else that has a name.
import { useRef } from "preact/hooks";
import { call, useCall, useLoad } from "../../lib/api.js";
import { count, isContainer, lastSegment, segments } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { Badge, Banner, Card, Empty, Failure, Loading, Tabs, useTitle } from "../../lib/parts.js";
import { href } from "../../lib/router.js";
import { Columns } from "./columns.js";
import { Children, Instances, Partitions } from "./contents.js";
import { Details, Summary } from "./facts.js";
import { useGoverning } from "./governing.js";
import { History } from "./history.js";
import { Evidence, Signals, StaleBanner, State } from "./signals.js";

export function Asset({ query }) {
  const name = query.get("name");
  useTitle(name || "Asset");
  if (!name) return html`<${Empty} title="No asset is chosen">Pick one in the tree, or search for it.<//>`;
  return html`<div class="stack asset"><${Named} key=${name} name=${name} query=${query} /></div>`;
}

function Named({ name, query }) {
  // That of this page's last write, so that no replica answers from before it.
  const written = useRef("0");
  const answer = useLoad(name, async (signal) => {
    const minRevision = written.current;
    return { ...(await call("CatalogService/GetAsset", { name, minRevision }, signal)), minRevision };
  });
  const onWritten = (revision = written.current) => {
    written.current = revision;
    answer.reload();
  };
  if (answer.data) return html`<${Found} ...${answer.data} query=${query} onWritten=${onWritten} />`;
  return html`
    <${Heading} name=${name} />
    ${answer.error ? html`<${Missing} name=${name} answer=${answer} query=${query} />` : html`<${Card}><${Loading} /><//>`}`;
}

/** History outlasts an asset that was dropped, and a source that is down. */
function Missing({ name, answer, query }) {
  const mayHavePast = ["not_found", "unavailable"].includes(answer.error.code);
  const past = useCall("HistoryService/ListVersions", mayHavePast ? { name, pageSize: 1 } : null);
  return html`
    <${Card}><${Failure} error=${answer.error} retry=${answer.reload} /><//>
    ${past.data?.versions && html`<${Card} title="History"><div class="stack"><${History} asset=${{ name }} query=${query} /></div><//>`}`;
}

function Heading({ name, badges, links }) {
  const path = segments(name);
  const above = path.slice(0, -1).map((_, position) => path.slice(0, position + 1).join("."));
  return html`
    <header class="asset-heading">
      <div>
        <nav aria-label="Breadcrumbs">
          <a href=${href("")}>Catalog</a>
          ${above.map((one) => html`<a href=${href("asset", { name: one })}>${lastSegment(one)}</a>`)}
        </nav>
        <div class="row"><h1>${lastSegment(name)}</h1>${badges}</div>
      </div>
      <div class="row">${links?.map(([view, text]) => html`<a class="button" href=${href(view, { name })}>${text}</a>`)}</div>
    </header>`;
}

/** Each is [key, label, component, size]. */
function tabsOf(asset) {
  const leaf = !isContainer(asset);
  return [
    !leaf && ["contents", "Contents", Children],
    asset.service && ["instances", "Instances", Instances, asset.service.endpoints?.length],
    asset.columns && ["columns", "Columns", Columns, asset.columns.length],
    (asset.partitionKeys || asset.partitionSpec) && ["partitions", "Partitions", Partitions],
    ["details", "Details", Details],
    leaf && ["evidence", "Checks and writes", Evidence],
    leaf && ["history", "History", History],
  ].filter(Boolean);
}

function Found({ asset, origin, minRevision, query, onWritten }) {
  const { name } = asset;
  const leaf = !isContainer(asset);
  const governing = useGoverning(asset, minRevision, onWritten);
  const trust = useCall("TrustService/GetTrust", leaf ? { name } : null);
  const tabs = tabsOf(asset);
  const [current, , Panel] = tabs.find(([key]) => key === query.get("tab")) ?? tabs[0];
  const tabLink = ([key, label, , size]) => [
    html`${label} ${size > 0 && html`<${Badge}>${count(size)}<//>`}`,
    href("asset", { name: query.get("name"), tab: key }),
    key === current,
  ];
  const badges = html`
    <${Badge} tone="accent">${asset.kind === "catalog" ? "mount" : asset.kind}<//>
    ${[governing.mount?.adapter, asset.format].map((text) => text && html`<${Badge}>${text}<//>`)}
    ${[asset.service?.health, asset.certification].map((state) => state && html`<${State} of=${state} />`)}`;
  const links = [leaf && ["lineage", "Lineage"], ["access", "Access"], asset.columns && ["check", "Check a change"]];
  return html`
    <${Heading} name=${name} badges=${badges} links=${links.filter(Boolean)} />
    <${StaleBanner} origin=${origin} />
    ${asset.tagsUnread && html`<${Banner}>The source's tags could not be read, so some may be missing here.<//>`}
    ${asset.warnings?.map((text) => html`<${Banner}>${text}<//>`)}
    <${Summary} asset=${asset} governing=${governing} trust=${trust} />
    ${leaf && html`<${Signals} trust=${trust} />`}
    <section class="card stack asset-panel">
      <${Tabs} label="About this asset" links=${tabs.map(tabLink)} />
      <${Panel} ...${{ asset, origin, governing, trust, query }} />
    </section>`;
}
