// PLACEHOLDER
import { html } from "../../lib/html.js";

export const Asset = ({ query }) => html`<h1>Asset</h1>`;
