// The results of a search, with the query's words marked.
import { html } from "../../lib/html.js";
import { Icon } from "../../lib/icons.js";
import { AssetLink, Badge } from "../../lib/parts.js";
import { focusSearch } from "./box.js";

const TONES = { certified: "good", deprecated: "bad", draft: "warn" };

/** Words are only letters and digits, so none needs escaping in the pattern. */
function marker(query) {
  const words = query.match(/[\p{L}\p{N}]{2,}/gu)?.sort((one, other) => other.length - one.length);
  if (!words) return (text) => text;
  const pattern = new RegExp(`(${words.join("|")})`, "iu");
  return (text) => text.split(pattern).map((part, index) => (index % 2 ? html`<mark>${part}</mark>` : part));
}

const Hit = ({ hit, mark }) => html`
  <li class="hit">
    <${Icon} name=${hit.kind} />
    <div class="row">
      <h2><${AssetLink} name=${hit.name}>${mark(hit.name)}<//></h2>
      ${hit.certification && html`<${Badge} tone=${TONES[hit.certification]}>${hit.certification}<//>`}
    </div>
    ${hit.description && html`<p>${mark(hit.description)}</p>`}
    ${hit.columns && html`<p class="muted">Columns: <span class="name">${mark(hit.columns.join(", "))}</span></p>`}
    <div class="row muted">
      ${[hit.kind, hit.owner && `${hit.owner}${hit.inheritedFrom ? " (inherited)" : ""}`, hit.domain, hit.sla]
        .filter(Boolean)
        .join(" · ")}
      ${hit.tags?.map((tag) => html`<${Badge} tone="accent">${tag}<//>`)}
    </div>
  </li>`;

function press(event) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step) return;
  event.preventDefault();
  const links = [...event.currentTarget.querySelectorAll("h2 a")];
  const next = links.indexOf(event.target) + step;
  if (next < 0) focusSearch();
  else links[next]?.focus();
}

export function Hits({ hits, query }) {
  const mark = marker(query);
  return html`
    <ol class="card hits" aria-label="Results" onKeyDown=${press}>
      ${hits.map((hit) => html`<${Hit} key=${hit.name} hit=${hit} mark=${mark} />`)}
    </ol>`;
}
