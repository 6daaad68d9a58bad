// Who answers for an asset, and how that is known.
import { useCall } from "../../lib/api.js";
import { html } from "../../lib/html.js";
import { AssetLink } from "../../lib/parts.js";
import { annotated, Editable } from "./editing.js";

const OwnerInput = (props) => html`<input list="teams" autocomplete="off" placeholder="group:NAME" ...${props} />`;

const OWNER = annotated("owner", OwnerInput, "Empty takes back an owner that was set here.");

export function Owner({ asset, governing }) {
  const teams = useCall("OwnershipService/ListTeams").data?.teams ?? [];
  const claims = [
    [asset.owner],
    [asset.declaredOwner, "declared by a deploy or a job"],
    [asset.service?.owner, "stated by its registry"],
    [asset.inheritedOwner, html`inherited${asset.inheritedFrom && html` from <${AssetLink} name=${asset.inheritedFrom} />`}`],
  ].filter(([owner], position, all) => owner && all.findIndex(([other]) => other === owner) === position);
  const claim = ([owner, how]) => {
    const notes = [teams.find((team) => team.name === owner)?.contact, how].filter(Boolean);
    return html`<p>${owner} <span class="field-note">${notes.map((one, position) => [position > 0 && " · ", one])}</span></p>`;
  };
  return html`
    <${Editable} governing=${governing} field=${OWNER} label="owner">
      <div>${claims.length ? claims.map(claim) : html`<span class="muted">Nobody</span>`}</div>
    <//>
    <datalist id="teams">
      ${teams.filter((team) => !team.successor).map((team) => html`<option value=${team.name} label=${team.contact} />`)}
    </datalist>`;
}
