// The catalog's scores, each with some of the assets that make it worse.
import { count, plural } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { AssetLink, Badge, Banner, Empty } from "../../lib/parts.js";
import { Meter, Part, percent } from "./part.js";

const LABELS = {
  coverage: "Described",
  unowned: "Without an owner",
  flagged_owners: "Owner is no team",
  stale: "Stale entries",
  late: "Late data",
  failing: "Failing checks",
  overdue_reviews: "Overdue reviews",
  orphaned_lineage: "Orphaned lineage",
};

const Example = ({ name, owner, reason }) => html`
  <li><${AssetLink} name=${name} /><span class="muted">${reason}</span><span class="muted">${owner}</span></li>`;

function Score({ name, count: counted, total, share, threshold, breached, examples }) {
  const limit = threshold !== undefined && `${name === "coverage" ? "at least" : "at most"} ${percent(threshold)}`;
  const line = html`
    <span>${LABELS[name] ?? name} ${breached && html`<${Badge} tone="bad">breached<//>`}</span>
    <strong>${percent(share)}</strong>
    <${Meter} share=${share} mark=${threshold} tone=${breached ? "bad" : "good"} />
    <span class="muted">
      ${total ? `${count(counted)} of ${count(total)}` : "applies to none"}${limit && ` · ${limit}`}
    </span>`;
  if (!examples) return html`<div class="score"><div>${line}</div></div>`;
  return html`
    <details class="score" open=${breached}>
      <summary>${line}</summary>
      <ul>${examples.map((example) => html`<${Example} ...${example} />`)}</ul>
    </details>`;
}

const scores = ({ scores = [], assets, sampled, warnings = [] }) => html`
  ${warnings.map((warning) => html`<${Banner}>${warning}<//>`)}
  ${assets
    ? html`
      ${scores.map((score) => html`<${Score} key=${score.name} ...${score} />`)}
      <p class="footnote">
        ${sampled ? "Estimated from a sample of" : "Of the"} ${plural(assets, "asset")} that you may see, once a minute.
      </p>`
    : html`
      <${Empty} title="Nothing to score yet">Assets count once a crawl, a deploy or lineage has found them.<//>`}`;

export function Health({ health }) {
  const { assets, healthy } = health.data ?? {};
  const aside = assets && html`
    <${Badge} tone=${healthy ? "good" : "bad"}>${healthy ? "Healthy" : "Needs attention"}<//>`;
  return html`<${Part} title="Catalog health" aside=${aside} of=${health} needs="the reader role">${scores}<//>`;
}
