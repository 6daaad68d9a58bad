// The question that the page asks: which column, which way and how far.
import { html } from "../../lib/html.js";

const DIRECTIONS = [["", "Both ways"], ["upstream", "Upstream"], ["downstream", "Downstream"]];
const DEPTHS = [1, 2, 3, 4, 6, 10, 20];

export function Controls({ asset, column, direction, depth, change }) {
  const set = (key) => (event) => change({ [key]: event.target.value });
  const own = asset.data?.asset.columns?.map(({ name }) => name) ?? [];
  const columns = [...new Set(["", ...own, column])].map((name) => [name, name || "Whole asset"]);
  const depths = [...new Set([0, ...DEPTHS, depth])]
    .sort((a, b) => a - b)
    .map((steps) => [steps || "", steps || "All"]);
  // Lineage can name the columns of an asset whose schema is not known.
  const typed = html`
    <label class="field">
      Column
      <input placeholder="Whole asset" defaultValue=${column} key=${column} onChange=${set("column")} />
    </label>`;
  return html`
    <div class="row lineage-controls">
      ${own.length || asset.loading
        ? html`<${Choice} label="Column" options=${columns} value=${column} onChange=${set("column")} />`
        : typed}
      <${Choice} label="Direction" options=${DIRECTIONS} value=${direction} onChange=${set("direction")} />
      <${Choice} label="Depth" options=${depths} value=${depth || ""} onChange=${set("depth")} />
    </div>`;
}

const Choice = ({ label, options, ...attributes }) => html`
  <label class="field">
    ${label}
    <select aria-label=${label} ...${attributes}>
      ${options.map(([value, text]) => html`<option value=${value}>${text}</option>`)}
    </select>
  </label>`;
