// What is known of the selected node.
import { html } from "../../lib/html.js";
import { AssetLink, Card } from "../../lib/parts.js";
import { distance, whyAssumed } from "./graph.js";

export function Selection({ node, link, select, recentre }) {
  const where = node.step ? distance(node.step) : "the centre";
  const facts = {
    Owner: html`${node.owner ?? "None"}${node.inheritedFrom && `, inherited from ${node.inheritedFrom}`}`,
    Where: [node.kind, where, node.cyclic && "on a cycle"].filter(Boolean).join(", "),
    Columns: node.columns.length > 0 && html`
      <span class="row">
        ${node.columns.map((column) => html`
          <a class="name" href=${link({ name: node.name, column, selected: "" })}>${column}</a>`)}
      </span>`,
    Assumed: node.assumed && `May not be affected. On the way here: ${whyAssumed(node)}`,
    Note: !node.assumed && node.note,
    Path: node.step !== 0 && (node.step < 0 ? node.path.toReversed() : node.path).join(" → "),
  };
  const actions = html`
    <span class="row">
      ${node.step !== 0 && html`<button onClick=${() => recentre(node)}>Recentre</button>`}
      <button class="quiet" aria-label="Clear the selection" onClick=${() => select()}>✕</button>
    </span>`;
  return html`
    <div class="lineage-selection" role="region" aria-label="Selected node" tabindex="0">
      <${Card} title=${html`<${AssetLink} name=${node.name} />`} aside=${actions}>
        <dl>
          ${Object.entries(facts).map(([term, fact]) => fact && html`<dt>${term}</dt><dd>${fact}</dd>`)}
        </dl>
      <//>
    </div>`;
}
