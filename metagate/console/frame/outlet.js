// Shows the view that the URL names. A view that fails to load or to draw leaves the frame working.
import { useErrorBoundary, useLayoutEffect } from "preact/hooks";
import { useLoad } from "../lib/api.js";
import { html } from "../lib/html.js";
import { Empty, Failure, Loading, useTitle } from "../lib/parts.js";
import { href } from "../lib/router.js";

const VIEWS = new Map([
  ["", async () => (await import("../views/home/page.js")).Home],
  ["search", async () => (await import("../views/search/page.js")).Search],
  ["asset", async () => (await import("../views/asset/page.js")).Asset],
  ["lineage", async () => (await import("../views/lineage/page.js")).Lineage],
  ["access", async () => (await import("../views/access/page.js")).Access],
  ["check", async () => (await import("../views/check/page.js")).Check],
  ["status", async () => (await import("../views/status/page.js")).Status],
]);

function Nowhere() {
  useTitle("No such page");
  return html`<${Empty} title="No such page">Check the address, or <a href=${href("")}>go home</a>.<//>`;
}

export function Outlet({ route, mounts }) {
  const code = useLoad(route.view, VIEWS.get(route.view) ?? (async () => Nowhere));
  const [fault, forget] = useErrorBoundary((error) => console.error(error));
  useLayoutEffect(() => void (fault && forget()), [route]);
  // A browser remembers a module that failed to load until the page is loaded again.
  if (code.error) return html`<${Failure} error=${code.error} retry=${() => location.reload()} />`;
  if (fault) {
    const message = `This view could not be shown. The rest of the console still works.\n${fault}`;
    return html`<${Failure} error=${{ message }} retry=${forget} />`;
  }
  return code.data ? html`<${code.data} query=${route.query} mounts=${mounts} />` : html`<${Loading} />`;
}
