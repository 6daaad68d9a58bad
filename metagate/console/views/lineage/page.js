// PLACEHOLDER
import { html } from "../../lib/html.js";

export const Lineage = ({ query }) => html`<h1>Lineage</h1>`;
