// The columns, as an outline of their nested fields.
import { useMemo, useState } from "preact/hooks";
import { plural } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { Badge, Empty, Table } from "../../lib/parts.js";
import { href } from "../../lib/router.js";
import { Description } from "./editing.js";
import { useFilter, useFirst } from "./lists.js";
import { Tags } from "./tags.js";
import { outline, treeOf } from "./types.js";

export function Columns({ asset, governing, query }) {
  const trees = useMemo(() => asset.columns.map(treeOf), [asset]);
  const [text, input] = useFilter(query, "Filter by name, type or tag");
  const [allOpen, setAllOpen] = useState(false);
  const [toggled, setToggled] = useState({});
  const view = `${allOpen} ${text}`;
  const flipped = new Set(toggled.view === view ? toggled.ids : []);
  const rows = useMemo(() => outline(trees, text, allOpen, flipped), [trees, view, toggled]);
  const [shown, more] = useFirst(rows, text);
  const flip = (id) => setToggled({ view, ids: flipped.delete(id) ? flipped : flipped.add(id) });
  const flipAll = () => {
    setToggled({});
    setAllOpen(!allOpen);
  };
  const matching = rows.filter((row) => row.column).length;
  return html`
    <div class="row list-tools">
      ${input}
      <span class="muted" role="status">${text && `${matching} of ${plural(trees.length, "column")}`}</span>
      ${trees.some((tree) => tree.fields.length) && html`<button onClick=${flipAll}>${allOpen ? "Collapse all" : "Expand all"}</button>`}
    </div>
    ${rows.length
      ? html`
        <div class="column-outline">
          <${Table} folding=${false} head=${["Name", "Type", "Tags", "Description"]}
            rows=${shown.map((row) => html`<${Row} key=${row.id} ...${{ row, asset, governing, flip }} />`)} />
        </div>`
      : html`<${Empty} title="No column matches">The filter reads names, nested fields, types, tags and descriptions.<//>`}
    ${more}`;
}

function Row({ row, asset, governing, flip }) {
  const { column, name } = row;
  const lineage = href("lineage", { name: asset.name, column: name });
  return html`
    <tr class=${column ? "" : "nested"}>
      <td>
        <div class="column-name" style=${{ marginLeft: `${Math.min(row.depth, 10) * 16}px` }}>
          ${row.fields.length > 0 && html`
            <button class="quiet unfold" aria-expanded=${row.open} aria-label="Fields of ${name}" onClick=${() => flip(row.id)} />`}
          ${column
            ? html`<a class="name" href=${lineage} title="Lineage of this column">${name}</a> ${roles(asset, name)}`
            : html`<span class="name ${row.step ? "muted" : ""}">${name}</span>`}
        </div>
      </td>
      <td>
        <code class="muted" title=${column?.nativeType && `In the source: ${column.nativeType}`}>${row.label}</code>
        ${row.label === "unknown" && column?.nativeType && html` <code>${column.nativeType.slice(0, 200)}</code>`}
        ${column && !column.nullable && html` <span class="field-note unbroken">not null</span>`}
        ${column?.nestedNames && html` <span class="field-note" title=${column.nestedNames.join(", ")}>cut short</span>`}
      </td>
      <td>${column && html`<${Tags} governing=${governing} of=${column} column=${name} />`}</td>
      <td>${column && html`<${Description} governing=${governing} of=${column} column=${name} />`}</td>
    </tr>`;
}

function roles({ primaryKey = [], partitionKeys = [], foreignKeys = [] }, name) {
  const references = foreignKeys.filter((key) => key.columns.includes(name));
  return html`
    ${primaryKey.includes(name) && html`<${Badge}>key<//>`}
    ${partitionKeys.includes(name) && html`<${Badge}>partition<//>`}
    ${references.map(({ target }) => html`<a class="field-note" href=${href("asset", { name: target })}>→ ${target}</a>`)}`;
}
