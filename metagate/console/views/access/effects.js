// How rules look wherever they are named.
import { html } from "../../lib/html.js";
import { Badge } from "../../lib/parts.js";
import { href } from "../../lib/router.js";

export const EFFECTS = { allow: "good", deny: "bad", mask: "warn", filter: "accent" };

export const Effect = ({ effect }) => html`<${Badge} tone=${EFFECTS[effect]}>${effect}<//>`;

export const RuleLinks = ({ ids = [] }) => html`
  <span class="words">
    ${ids.map((id) => html`<a class="name" href=${href("access", { tab: "rules", id })}>${id}</a>`)}
  </span>`;
