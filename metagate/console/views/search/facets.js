// How the hits divide, as filters to tick.
import { useState } from "preact/hooks";
import { count } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { go } from "../../lib/router.js";
import { FIELDS } from "./filters.js";

const FEW = 6;

// The server's filters ignore case.
const same = (one, other) => one.toLowerCase() === other.toLowerCase();

function Facet({ field, search, found }) {
  const [all, setAll] = useState(false);
  const chosen = search[field];
  const isChosen = (value) => chosen.some((one) => same(one, value));
  const counted = found.facets?.filter((facet) => facet.field === field) ?? [];
  // A filter that leaves no hit must still be there to untick.
  const uncounted = chosen.filter((value) => !counted.some((facet) => same(facet.value, value)));
  const values = [...uncounted.map((value) => ({ value })), ...counted];
  const shown = values.filter(({ value }, index) => all || index < FEW || isChosen(value));
  if (!values.length) return null;

  function toggle(value) {
    const next = isChosen(value) ? chosen.filter((one) => !same(one, value)) : [...chosen, value];
    go("search", { ...search, [field]: next });
  }

  const choice = (facet) => html`
    <label key=${facet.value} title=${facet.value}>
      <input type="checkbox" checked=${isChosen(facet.value)} onChange=${() => toggle(facet.value)} />
      <span>${facet.value}</span>
      <small>${count(facet.count)}${found.approximate && "+"}</small>
    </label>`;
  return html`
    <fieldset>
      <legend>${FIELDS[field]}</legend>
      ${shown.map(choice)}
      ${(all || shown.length < values.length) &&
      html`<button class="quiet" onClick=${() => setAll(!all)}>${all ? "Fewer" : `All ${values.length}`}</button>`}
    </fieldset>`;
}

export const Facets = ({ search, found }) => html`
  <aside class="facets" aria-label="Filters">
    ${Object.keys(FIELDS).map((field) => html`<${Facet} field=${field} search=${search} found=${found} />`)}
  </aside>`;
