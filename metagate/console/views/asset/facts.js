// The summary at the top of the page, and the rest of what the source says.
import { useCall } from "../../lib/api.js";
import { count } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { AssetLink, Empty, Time } from "../../lib/parts.js";
import { Description } from "./editing.js";
import { Owner } from "./owner.js";
import { Tags } from "./tags.js";

/** `facts` are [label, value, class], and those without a value are left out. */
const Facts = ({ layout, facts }) => html`
  <dl class=${layout}>
    ${facts.map(([label, value, kind]) => value && html`<div key=${label} class=${kind}><dt>${label}</dt><dd>${value}</dd></div>`)}
  </dl>`;

const code = (text) => text && html`<code>${text}</code>`;

function limits({ refusal, traceError }) {
  const denied = (error) => error?.code === "permission_denied";
  if (denied(refusal)) return `Editing${denied(traceError) ? ", and seeing where tags came from," : ""} takes the govern right, which you do not have here.`;
  if (refusal) return `Editing is not possible now: ${refusal.message}`;
  return traceError && `Where tags came from is not known: ${traceError.message}`;
}

export function Summary({ asset, governing, trust }) {
  const note = limits(governing);
  const review = trust.data?.review ?? {};
  const waiting = { name: asset.name, column: "", states: ["pending"] };
  const proposals = useCall("DefinitionService/ListDefinitions", review.pending ? waiting : null);
  const proposal = proposals.data?.definitions?.find((one) => one.name === asset.name);
  return html`
    <section class="card asset-summary" aria-label="Summary">
      <${Description} governing=${governing} of=${asset} />
      <${Facts} layout="asset-facts" facts=${[
        ["Owner", html`<${Owner} asset=${asset} governing=${governing} />`],
        ["Tags", html`<${Tags} governing=${governing} of=${asset} />`],
        ["Domain", asset.domain],
        ["SLA", asset.sla],
        ["On call", asset.onCall],
        ["Retention", asset.retention],
        ["Rows", asset.rowCount && count(asset.rowCount)],
        ["Version", asset.service?.version],
        ["Definition", review.definition, "prose"],
        ["Definition awaiting review", proposal?.text, "prose"],
      ]} />
      ${note && html`<p class="field-note">${note}</p>`}
    </section>`;
}

export function Details({ asset, origin }) {
  const reference = ({ columns, target, targetColumns = [] }) => html`
    <p>${code(columns.join(", "))} → <${AssetLink} name=${target} /> ${code(targetColumns.join(", "))}</p>`;
  const listed = (values = {}) =>
    Object.keys(values).sort().map((key) => [key, code(typeof values[key] === "string" ? values[key] : JSON.stringify(values[key]))]);
  const groups = [
    ["Source", [
      ["Location", code(asset.location)],
      ["Format", asset.format],
      ["Primary key", code(asset.primaryKey?.join(", "))],
      ["Foreign keys", asset.foreignKeys?.map(reference)],
      ["Partition keys", code(asset.partitionKeys?.join(", "))],
      ["Partition spec", code(asset.partitionSpec?.map((one) => `${one.transform}(${one.column})`).join(", "))],
      ["Schema versions", asset.schemaVersions?.join(", ")],
      ["Data changed", asset.updateTime && html`<${Time} at=${asset.updateTime} />`],
      ["Read", origin?.fetchTime && html`<${Time} at=${origin.fetchTime} />`],
      ["Query", asset.viewSql && html`<pre>${asset.viewSql}</pre>`],
    ]],
    ["Attributes", listed(asset.attributes)],
    ["Properties", listed(asset.properties)],
  ].filter(([, facts]) => facts.some(([, value]) => value));
  if (!groups.length) return html`<${Empty} title="Nothing more is known" />`;
  return groups.map(([title, facts]) => html`<h3>${title}</h3><${Facts} layout="asset-details" facts=${facts} />`);
}
