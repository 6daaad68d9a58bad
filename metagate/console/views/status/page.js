// PLACEHOLDER
import { html } from "../../lib/html.js";

export const Status = ({ query }) => html`<h1>Status</h1>`;
