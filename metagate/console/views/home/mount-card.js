// One top-level name on the home page, with a glimpse of what lies below it.
import { useEffect } from "preact/hooks";
import { useCall } from "../../lib/api.js";
import { lastSegment } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { Icon } from "../../lib/icons.js";
import { AssetLink, Badge, Loading, Time } from "../../lib/parts.js";
import { href } from "../../lib/router.js";
import { healthOf } from "../browse/mounts.js";

const GLIMPSE = 4;
const SOURCES = new Map(
  Object.entries({
    consul: "Consul",
    datacatalog: "Google Data Catalog",
    dataplex: "Google Dataplex",
    delta: "Delta Lake",
    eureka: "Eureka",
    glue: "AWS Glue",
    hive: "Hive Metastore",
    iceberg: "Apache Iceberg",
    nacos: "Nacos",
    "schema-registry": "Schema registry",
    sql: "SQL database",
  }),
);

function Glimpse({ name, read }) {
  const { data, error } = useCall("CatalogService/ListChildren", { name, pageSize: GLIMPSE });
  useEffect(() => void ((data || error) && read()), [data, error]);
  if (error) return html`<p class="muted">${error.message}</p>`;
  if (!data) return html`<${Loading} />`;
  if (!data.children) return html`<p class="muted">Nothing here yet.</p>`;
  const entry = (child) =>
    html`<li><${Icon} name=${child.kind} /><${AssetLink} name=${child.name}>${lastSegment(child.name)}<//></li>`;
  return html`
    <ul>
      ${data.children.map(entry)}
      ${data.nextPageToken && html`<li><a class="muted" href=${href("asset", { name })}>and more…</a></li>`}
    </ul>`;
}

const Outage = ({ mount }) => html`
  <p class="muted">
    ${mount.error || "Its source does not answer."}
    ${mount.lastSuccessTime && html`<br />Last answered <${Time} at=${mount.lastSuccessTime} />.`}
  </p>`;

/** `mount` is undefined for a name that only registrations or lineage have. */
export function MountCard({ name, mount, glimpse, healthChanged }) {
  const [tone, label] = mount ? healthOf(mount) : [];
  const read = () => mount?.health === "unknown" && healthChanged();
  return html`
    <section class="card mount-card">
      <header>
        <div>
          <h3><a href=${href("asset", { name })}>${lastSegment(name)}</a></h3>
          ${mount && html`<span class="muted">${SOURCES.get(mount.adapter) ?? mount.adapter}</span>`}
        </div>
        ${mount && html`<${Badge} tone=${tone}>${label}<//>`}
      </header>
      ${tone === "bad" ? html`<${Outage} mount=${mount} />` : glimpse && html`<${Glimpse} name=${name} read=${read} />`}
    </section>`;
}
