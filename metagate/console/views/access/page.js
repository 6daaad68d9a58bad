// PLACEHOLDER
import { html } from "../../lib/html.js";

export const Access = ({ query }) => html`<h1>Access</h1>`;
