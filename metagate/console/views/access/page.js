// Who may do what: one principal's view of an asset, the rules, and what was decided.
import { html } from "../../lib/html.js";
import { Tabs, useTitle } from "../../lib/parts.js";
import { href } from "../../lib/router.js";
import { Decisions } from "./decisions.js";
import { Rules } from "./rules.js";
import { ViewAs } from "./view-as.js";

const TABS = [["", "View as", ViewAs], ["rules", "Rules", Rules], ["decisions", "Decisions", Decisions]];

export function Access({ query }) {
  const [current, , Tab] = TABS.find(([tab]) => tab === query.get("tab")) ?? TABS[0];
  useTitle("Access");
  const links = TABS.map(([tab, label]) => [label, href("access", { tab }), tab === current]);
  return html`
    <div class="stack inquiry">
      <h1>Access</h1>
      <${Tabs} label="Access" links=${links} />
      <${Tab} query=${query} />
    </div>`;
}
