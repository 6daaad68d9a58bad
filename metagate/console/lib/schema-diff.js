// The changes between two schemas, one a line.
import { html } from "./html.js";

function line({ kind, column, field = [], before, after }) {
  const place = kind === "partitioning_changed" ? "partition keys" : [column, ...field].join(".");
  if (kind === "added") return html`<li class="good">+ ${place} <span>${after}</span></li>`;
  if (kind === "removed") return html`<li class="bad">− ${place} <span>${before}</span></li>`;
  const change = `${kind === "moved" ? "position " : ""}${before ?? "none"} → ${after ?? "none"}`;
  return html`<li class="warn">~ ${place} <span>${change}</span></li>`;
}

export const SchemaDiff = ({ changes }) => html`<ul class="schema-diff">${changes.map(line)}</ul>`;
