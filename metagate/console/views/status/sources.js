// Each mount with its health, its last crawl and its cache.
import { useState } from "preact/hooks";
import { call } from "../../lib/api.js";
import { useFirstCheck } from "../../lib/first-check.js";
import { count, plural } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { AssetLink, Badge, Empty, Table, Time } from "../../lib/parts.js";
import { hitRate } from "./metrics.js";
import { isRefused, Part, percent } from "./part.js";

const TONES = { healthy: "good", unhealthy: "bad", partial: "warn", failed: "bad", running: "accent" };

function Crawl({ crawl }) {
  if (!crawl) return html`<span class="muted">not crawled</span>`;
  const { state, lastSuccessTime, read, expected, problems = [] } = crawl;
  const progress = state === "running" && `: ${count(read)}${expected ? ` of ${count(expected)}` : ""}`;
  return html`
    ${lastSuccessTime ? html`<${Time} at=${lastSuccessTime} />` : "never"}
    ${state !== "complete" && html` <${Badge} tone=${TONES[state]}>${state}${progress}<//>`}
    ${problems.map((problem) => html`<div class="muted">${problem}</div>`)}`;
}

const Source = ({ mount, crawls, reads }) => html`
  <tr>
    <td><${AssetLink} name=${mount.name} /> <span class="muted">${mount.adapter}</span></td>
    <td class=${mount.error && "long"}>
      <${Badge} tone=${TONES[mount.health]}>${mount.health === "unknown" ? "not asked yet" : mount.health}<//>
      <div class="muted">${mount.error}</div>
    </td>
    <td data-label="Last answered">
      ${mount.lastSuccessTime ? html`<${Time} at=${mount.lastSuccessTime} />` : "–"}
    </td>
    ${crawls && html`
      <td data-label="Last crawled">
        <${Crawl} crawl=${crawls.crawls?.find((crawl) => crawl.mount === mount.name)} />
      </td>`}
    ${reads && html`<td data-label="Cache hits">${percent(hitRate(reads.get(mount.name)))}</td>`}
  </tr>`;

export function Sources({ mounts, crawls, metrics }) {
  const [trying, setTrying] = useState(false);
  useFirstCheck(mounts);
  async function tryEach() {
    if (trying) return;
    setTrying(true);
    // Whatever comes of it, the listing tells.
    await Promise.allSettled([call("CatalogService/ListMounts", { check: true })]);
    setTrying(false);
    mounts.reload();
  }
  const reads = metrics.data?.at(-1).reads;
  const head = ["Source", "Health", "Last answered", crawls.data && "Last crawled", reads && "Cache hits"];
  const failing = mounts.data?.mounts?.filter(({ health }) => health === "unhealthy").length;
  const aside = html`
    <span class="row">
      ${failing > 0 && html`<${Badge} tone="bad">${plural(failing, "source")} failing<//>`}
      <button onClick=${tryEach}>${trying ? "Trying…" : "Try each now"}</button>
    </span>`;
  const table = (reply) => html`
    <${Table} head=${head.filter(Boolean)}
      rows=${reply.mounts.map((mount) => html`<${Source} mount=${mount} crawls=${crawls.data} reads=${reads} />`)} />
    ${crawls.error && html`
      <p class="footnote">
        ${isRefused(crawls)
          ? "Crawls are shown to administrators."
          : `Crawls could not be read: ${crawls.error.message}`}
      </p>`}`;
  const none = html`<${Empty} title="No sources">None is mounted, or none that you may see.<//>`;
  return html`
    <${Part} title="Sources" aside=${!isRefused(mounts) && aside} of=${mounts} needs="the reader role">
      ${(reply) => (reply.mounts ? table(reply) : none)}
    <//>`;
}
