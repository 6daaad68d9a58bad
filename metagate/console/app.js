// PLACEHOLDER: the shell.
import { render } from "preact";
import { html } from "./lib/html.js";
import { Empty } from "./lib/parts.js";
import { href, useRoute } from "./lib/router.js";
import { Access } from "./views/access/page.js";
import { Asset } from "./views/asset/page.js";
import { Check } from "./views/check/page.js";
import { Lineage } from "./views/lineage/page.js";
import { Status } from "./views/status/page.js";

const VIEWS = new Map(Object.entries({ asset: Asset, lineage: Lineage, access: Access, check: Check, status: Status }));

function App() {
  const { view, query } = useRoute();
  const View = VIEWS.get(view);
  return html`
    <header class="top">${[...VIEWS.keys()].map((name) => html`<a href=${href(name)}>${name}</a> `)}</header>
    <main>${View ? html`<${View} query=${query} />` : html`<${Empty} title="No such page" />`}</main>`;
}

render(html`<${App} />`, document.getElementById("app"));
