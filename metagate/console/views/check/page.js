// PLACEHOLDER
import { html } from "../../lib/html.js";

export const Check = ({ query }) => html`<h1>Check</h1>`;
