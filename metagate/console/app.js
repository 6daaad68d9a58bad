// The console's entry: it finds out whether the server wants a token, then shows the frame.
import { render } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { Frame } from "./frame/frame.js";
import { SignIn } from "./frame/sign-in.js";
import { applyTheme } from "./frame/theme.js";
import { hasToken, setToken } from "./lib/api.js";
import { html } from "./lib/html.js";

/** Signing out unmounts the frame, so nothing that one caller was shown is left for the next. */
function App() {
  const [signedOut, setSignedOut] = useState(null);
  function signOut(reason) {
    setToken(null);
    setSignedOut((earlier) => earlier ?? { reason });
  }
  useLayoutEffect(() => {
    const refused = (event) => signOut(hasToken() ? event.detail : "");
    addEventListener("unauthenticated", refused);
    return () => removeEventListener("unauthenticated", refused);
  }, []);
  return signedOut
    ? html`<${SignIn} reason=${signedOut.reason} done=${() => setSignedOut(null)} />`
    : html`<${Frame} signOut=${() => signOut("")} />`;
}

applyTheme();
render(html`<${App} />`, document.getElementById("app"));
