// Asks for a token. The URL stays as it is, so a link that was followed opens afterwards.
import { useEffect, useRef, useState } from "preact/hooks";
import { call, setToken } from "../lib/api.js";
import { html } from "../lib/html.js";
import { Banner, useTitle } from "../lib/parts.js";

/** `reason` is why the server stopped taking the last token, if there was one. */
export function SignIn({ reason, done }) {
  const [problem, setProblem] = useState("");
  const [busy, setBusy] = useState(false);
  const field = useRef();
  useTitle("Sign in");
  useEffect(() => field.current.focus(), []);

  async function submit(event) {
    event.preventDefault();
    const token = field.current.value.trim().replace(/^bearer\s+/i, "");
    // A browser cannot put other characters in a header, and would report a network failure.
    if (!/^[!-~]+$/.test(token)) return setProblem("A token has only ASCII characters, and no spaces.");
    setBusy(true);
    setToken(token);
    try {
      await call("CatalogService/ListMounts");
      done();
    } catch (error) {
      setToken(null);
      setProblem(`Not signed in: ${error.message}`);
      setBusy(false);
      field.current.select();
    }
  }

  return html`
    <main class="sign-in">
      <form class="card stack" onSubmit=${submit}>
        <img src="console/icon.svg" alt="" width="40" height="40" />
        <h1>Sign in to Metagate</h1>
        ${reason && !problem && html`<${Banner}>You were signed out: ${reason}<//>`}
        <label class="field">Token<input ref=${field} type="password" autocomplete="off" required /></label>
        ${problem && html`<div class="banner bad" role="alert">${problem}</div>`}
        <button class="primary" disabled=${busy}>Sign in</button>
        <p class="muted">
          Paste an API token, made with <code>metagate token new</code>, or one from your identity provider.
          ${" "}It is kept only in this tab.
        </p>
      </form>
    </main>`;
}
