// What surrounds every view: the top bar, the tree, and the keys that move between them.
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { hasToken } from "../lib/api.js";
import { html } from "../lib/html.js";
import { Loading } from "../lib/parts.js";
import { useRoute } from "../lib/router.js";
import { useMounts } from "../views/browse/mounts.js";
import { Sidebar } from "../views/browse/sidebar.js";
import { focusSearch } from "../views/search/box.js";
import { Outlet } from "./outlet.js";
import { Help, useShortcuts } from "./shortcuts.js";
import { switchTheme } from "./theme.js";
import { TopBar } from "./top-bar.js";

// As in shell.css.
const NARROW = matchMedia("(max-width: 900px)");

const focus = (selector) => document.querySelector(selector)?.focus();

export function Frame({ signOut }) {
  const mounts = useMounts();
  // Behind a proxy that ends TLS, a call without a token is refused as coming from another origin.
  const needsToken = mounts.error?.code === "permission_denied" && !hasToken();
  useEffect(() => void (needsToken && signOut()), [needsToken]);
  // The first answer tells whether a token is needed, so nothing else is asked before it.
  if (!mounts.settled || needsToken) return html`<div class="starting"><${Loading} /></div>`;
  return html`<${Layout} mounts=${mounts} signOut=${signOut} />`;
}

function Layout({ mounts, signOut }) {
  const route = useRoute();
  const name = route.query.get("name") ?? "";
  const [drawer, setDrawer] = useState(false);
  const [help, main] = [useRef(), useRef()];
  const focusTree = () => focus('.side [role="treeitem"][tabindex="0"]');
  const toMain = () => main.current.focus({ preventScroll: true });

  function closeDrawer() {
    setDrawer(false);
    focus(".top .menu");
  }

  useShortcuts({
    "/": focusSearch,
    "?": () => help.current.showModal(),
    b: () => (NARROW.matches && !drawer ? setDrawer(true) : focusTree()),
    t: switchTheme,
    Escape: drawer && closeDrawer,
  });
  useLayoutEffect(() => {
    if (drawer) focusTree();
    else if (NARROW.matches && document.activeElement.closest(".side")) toMain();
  }, [drawer]);
  useLayoutEffect(() => setDrawer(false), [route]);
  useEffect(() => {
    const close = () => setDrawer(false);
    NARROW.addEventListener("change", close);
    return () => NARROW.removeEventListener("change", close);
  }, []);

  // A link that was followed is gone with its view, and the keyboard would start again from the top.
  const shown = useRef(false);
  useEffect(() => {
    if (shown.current) {
      scrollTo(0, 0);
      if (!document.activeElement.checkVisibility() || document.activeElement === document.body) toMain();
    }
    shown.current = true;
  }, [route.view, name]);

  return html`
    <button class="skip" onClick=${toMain}>Skip to content</button>
    <${TopBar}
      route=${route} drawer=${drawer} toggleDrawer=${() => setDrawer(!drawer)}
      showHelp=${() => help.current.showModal()} signOut=${signOut} />
    <div class="frame ${drawer ? "drawer-open" : ""}">
      <${Sidebar} current=${name} mounts=${mounts} chosen=${() => setDrawer(false)} />
      <div class="scrim" onClick=${closeDrawer} />
      <main ref=${main} tabindex="-1" inert=${drawer}><${Outlet} route=${route} mounts=${mounts} /></main>
    </div>
    <${Help} dialog=${help} />`;
}
