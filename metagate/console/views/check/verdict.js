// The gate's verdict, in the words of `metagate check`.
import { plural } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { AssetLink, Badge, Banner, Card, Table } from "../../lib/parts.js";
import { href } from "../../lib/router.js";
import { SchemaDiff } from "../../lib/schema-diff.js";

const OUTCOMES = {
  compatible: ["good", "Compatible"],
  rejected: ["bad", "Rejected"],
  unjudged: ["warn", "Could not check"],
};
const PROMISES = {
  none: "nothing is refused",
  backward: "the new schema must read old data",
  forward: "old readers must read new data",
  full: "the new schema must read old data, and old readers new data",
};
const RULES = { backward: "Not backward compatible", forward: "Not forward compatible", consumers: "In use" };

const sentence = (text) => (/[.?!]$/.test(text) ? text : `${text}.`);

function Changes({ name, dropped, changes = [] }) {
  const lines = dropped ? [{ kind: "removed", column: name, before: "with all its fields" }, ...changes] : changes;
  return html`
    <${Card} title="Changes">
      ${lines.length
        ? html`<${SchemaDiff} changes=${lines} />`
        : html`<p class="muted">No column is added, removed or given another type.</p>`}
    <//>`;
}

const Cause = ({ rule, cause, version, unjudged }) => html`
  <p>
    <${Badge} tone=${unjudged ? "warn" : "bad"}>
      ${unjudged ? "Not judged" : (RULES[rule] ?? "Refused")}${version && ` with version ${version}`}
    <//> ${sentence(cause)}
  </p>`;

const Problems = ({ violations, dropped }) => html`
  <${Card} title="Problems">
    ${[...Map.groupBy(violations, ({ field }) => field)].map(([field, problem]) => html`
      <div class="objection">
        <h3>${field ? html`<code>${field}</code>` : dropped ? "All fields" : "The whole schema"}</h3>
        ${problem.map((violation) => html`<${Cause} ...${violation} />`)}
        ${[...new Set(problem.map(({ fix }) => fix))].filter(Boolean).map((fix) => html`
          <p class="fix"><strong>Fix</strong> ${sentence(fix)}</p>`)}
      </div>`)}
  <//>`;

const Consumer = ({ name, kind, owner, inheritedFrom, fields, assumed }) => html`
  <tr>
    <td class="long"><${AssetLink} name=${name} /> ${kind && html`<${Badge}>${kind}<//>`}</td>
    <td>
      ${owner ?? html`<span class="muted">No owner</span>`}
      ${inheritedFrom && html`<div class="muted">inherited from ${inheritedFrom}</div>`}
    </td>
    <td data-label="Reads">
      ${fields ? html`<code>${fields.join(", ")}</code>` : html`<span class="muted">the asset</span>`}
      ${assumed && html`<div class="muted">perhaps: it has no column lineage</div>`}
    </td>
  </tr>`;

function Consumers({ name, consumers }) {
  if (!consumers) {
    return html`<${Card} title="Consumers"><p class="muted">Lineage shows you none that this would reach.</p><//>`;
  }
  const rows = consumers.map((consumer) => html`<${Consumer} ...${consumer} />`);
  const aside = html`<a href=${href("lineage", { name })}>See the lineage</a>`;
  return html`
    <${Card} title=${plural(rows.length, "consumer")} aside=${aside}>
      <${Table} head=${["Consumer", "Owner", "Reads"]} rows=${rows} />
    <//>`;
}

export function Verdict(verdict) {
  const { name, outcome, mode = "", dropped, violations, warnings = [], truncated } = verdict;
  const [tone, title] = OUTCOMES[outcome] ?? OUTCOMES.unjudged;
  const [plain, transitive] = mode.split("_");
  const compared = (part) => outcome !== "unjudged" || part;
  return html`
    <div class="banner outcome ${tone}" role="status">
      <h2>${title}</h2>
      <p>${dropped ? "The drop of" : "The change to"} <${AssetLink} name=${name} /></p>
      <p class="muted">Mode <code>${mode}</code>: ${PROMISES[plain]}${transitive && ", for every version"}.</p>
    </div>
    ${warnings.map((warning) => html`<${Banner} tone="accent">${sentence(warning)}<//>`)}
    ${truncated && html`<${Banner}>A limit was reached, so more may be affected than is listed.<//>`}
    ${compared(verdict.changes) && html`<${Changes} ...${verdict} />`}
    ${violations && html`<${Problems} ...${verdict} />`}
    ${compared(verdict.consumers) && html`<${Consumers} ...${verdict} />`}
    ${outcome === "rejected" && html`
      <p class="muted">
        If the break is agreed with the owners, run <code>metagate check --override "REASON"</code>.
        ${" "}Overrides are audited.
      </p>`}`;
}
