// The bar above every view. Its links keep the asset that is being looked at.
import { hasToken } from "../lib/api.js";
import { html } from "../lib/html.js";
import { Icon } from "../lib/icons.js";
import { href } from "../lib/router.js";
import { SearchBox } from "../views/search/box.js";
import { switchTheme } from "./theme.js";

/** Each is [view, label, the key that leads there after `g`]. */
export const PLACES = [
  ["asset", "Asset", "d"],
  ["lineage", "Lineage", "l"],
  ["access", "Access", "a"],
  ["check", "Check", "c"],
  ["status", "Status", "s"],
];

const Tool = ({ icon, label, ...rest }) =>
  html`<button class="tool" aria-label=${label} title=${label} ...${rest}><${Icon} name=${icon} /></button>`;

export function TopBar({ route, drawer, toggleDrawer, showHelp, signOut }) {
  const name = route.query.get("name");
  const link = ([view, label]) =>
    html`<a key=${view} href=${href(view, { name })} aria-current=${view === route.view ? "page" : null}>${label}</a>`;
  return html`
    <header class="top">
      <${Tool} class="tool menu" icon="menu" label="Browse" aria-expanded=${drawer} onClick=${toggleDrawer} />
      <a class="brand" href=${href("")} aria-label="Metagate">
        <img src="console/icon.svg" alt="" width="26" height="26" /><span>Metagate</span>
      </a>
      <${SearchBox} route=${route} />
      <nav aria-label="Views">${PLACES.filter(([view]) => name || view !== "asset").map(link)}</nav>
      <div class="tools">
        <${Tool} icon="theme" label="Switch theme" onClick=${switchTheme} />
        <${Tool} class="tool keys" icon="help" label="Keyboard shortcuts" onClick=${showHelp} />
        ${hasToken() && html`<${Tool} icon="leave" label="Sign out" onClick=${signOut} />`}
      </div>
    </header>`;
}
