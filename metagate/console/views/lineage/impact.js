// The list beside the graph: what is reached, and whom to tell.
import { useMemo, useState } from "preact/hooks";
import { count, plural } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { Badge, Empty } from "../../lib/parts.js";
import { download } from "./csv.js";
import { toNode } from "./graph.js";

const PAGE = 100;
const NO_OWNER = "No owner";

export function ImpactList({ reply, side, column, owner, tabs, selected, select, change }) {
  const all = useMemo(() => (reply.affected ?? []).map((one) => toNode(one, side)), [reply, side]);
  const owners = useMemo(() => Map.groupBy(all, (node) => node.owner ?? NO_OWNER), [all]);
  const [most, setMost] = useState(PAGE);
  const chosen = owners.has(owner) ? owner : "";
  const nodes = owners.get(chosen) ?? all;
  const save = () => download(nodes, [side, reply.name, column, chosen, reply.truncated && "truncated"]);
  return html`
    <section class="card lineage-impact" aria-label="Impact list">
      ${tabs}
      ${all.length === 0 && html`
        <${Empty} title="Nothing ${side}">
          No lineage that you may see ${side === "upstream" ? "leads" : "starts"} here.
        <//>`}
      ${all.length > 0 && html`
        <div class="lineage-tools">
          <select aria-label="Owner" value=${chosen}
            onChange=${(event) => change({ owner: event.target.value })}>
            <option value="">All owners</option>
            ${[...owners].sort(([, a], [, b]) => b.length - a.length).map(([name, owned]) => html`
              <option value=${name}>${name} (${count(owned.length)})</option>`)}
          </select>
          <button onClick=${save}>Export CSV</button>
        </div>
        <ul>
          ${nodes.slice(0, most).map((node) => html`
            <${Row} key=${node.name} node=${node} current=${node.name === selected} select=${select} />`)}
          ${nodes.length > most && html`
            <li key="" class="more">
              <button onClick=${() => setMost(most + 5 * PAGE)}>
                Show more (${count(nodes.length - most)} left)
              </button>
            </li>`}
        </ul>`}
    </section>`;
}

const Row = ({ node, current, select }) => html`
  <li>
    <button aria-pressed=${current} onClick=${() => select(current ? undefined : node)}>
      <span class="name">${node.name}</span>
      <span class="row">
        <${Badge} tone=${node.owner ? "accent" : ""}>${node.owner ?? NO_OWNER}<//>
        ${node.assumed && html`<${Badge} tone="warn">assumed<//>`}
        <small class="muted">
          ${[node.kind, plural(Math.abs(node.step), "step"), ...node.columns].filter(Boolean).join(" · ")}
        </small>
      </span>
    </button>
  </li>`;
