// The versions of a schema, each with its changes, and the difference between any two.
import { useCall } from "../../lib/api.js";
import { plural } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { Badge, Empty, Loaded, Time } from "../../lib/parts.js";
import { SchemaDiff } from "../../lib/schema-diff.js";
import { amend, Paged, useFirst } from "./lists.js";

const NO_HISTORY = { not_found: "No history yet", failed_precondition: "No history is kept" };

function Changes({ changes = [] }) {
  const [shown, more] = useFirst(changes);
  return changes.length > 0 && html`<${SchemaDiff} changes=${shown} />${more}`;
}

function Comparison({ name, versions, query }) {
  const [from, to] = ["from", "to"].map((key) => Number(query.get(key)) || 0);
  const after = to || versions[0].number;
  const diff = useCall("HistoryService/DiffVersions", from ? { name, before: { number: from }, after: { number: after } } : null);
  const numbers = [...new Set([...versions.map((one) => one.number), from, after])].filter(Boolean);
  const choice = (key, value) => html`
    <select aria-label="Compare ${key}" value=${value} onChange=${({ target }) => amend({ [key]: target.value })}>
      ${key === "from" && html`<option value="">a version…</option>`}
      ${numbers.map((number) => html`<option value=${number}>version ${number}</option>`)}
    </select>`;
  return html`
    <div class="row">Compare ${choice("from", from || "")} with ${choice("to", after)}</div>
    ${from > 0 && html`
      <section aria-label="Difference">
        <${Loaded} of=${diff}>
          ${({ changes }) => (changes ? html`<${Changes} changes=${changes} />` : html`<p class="muted">They do not differ.</p>`)}
        <//>
      </section>`}`;
}

function Version({ version: { number, time, created, dropped, changes = [] } }) {
  const list = html`<${Changes} changes=${changes} />`;
  return html`
    <li>
      <div class="row">
        <h3>Version ${number}</h3>
        <span class="muted"><${Time} at=${time} /></span>
        ${created && html`<${Badge}>first seen<//>`}
        ${dropped && html`<${Badge} tone="bad">dropped<//>`}
      </div>
      ${(created || dropped) && changes.length > 8 ? html`<details><summary>${plural(changes.length, "change")}</summary>${list}</details>` : list}
    </li>`;
}

export const History = ({ asset: { name }, query }) => html`
  <${Paged} method="HistoryService/ListVersions" body=${{ name, pageSize: 20 }} field="versions" notes=${NO_HISTORY}>
    ${(versions, pages) => html`
      ${versions.length > 1 && html`<${Comparison} name=${name} versions=${versions} query=${query} />`}
      ${versions.length
        ? html`<ol class="versions">${versions.map((one) => html`<${Version} key=${one.number} version=${one} />`)}</ol>`
        : !pages.at(-1).nextPageToken && html`
          <${Empty} title="No history yet">Versions are recorded when an asset is crawled or registered.<//>`}`}
  <//>`;
