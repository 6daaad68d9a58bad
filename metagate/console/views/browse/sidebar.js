// The tree beside every view, opened to the asset that the view is about.
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { lastSegment, segments } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { Icon } from "../../lib/icons.js";
import { Banner } from "../../lib/parts.js";
import { Listings } from "./listings.js";
import { Tree } from "./tree.js";

/** `chosen` is called when a name is opened, even the current one, which changes no URL. */
export function Sidebar({ current, mounts, chosen }) {
  const [, redraw] = useState();
  const [round, setRound] = useState(0);
  const latest = useRef();
  latest.current = mounts;

  /** A mount's health is that of its last call, which a listing may just have changed. */
  function read(name, answered) {
    const mount = latest.current.byName.get(lastSegment(segments(name)[0]));
    if (mount && mount.health !== (answered ? "healthy" : "unhealthy")) mounts.reload();
  }

  function reload() {
    setRound(round + 1);
    mounts.reload();
  }

  const click = (event) => !event.defaultPrevented && event.target.closest("a") && chosen();
  const listings = useMemo(() => new Listings(() => redraw({}), read), [round]);
  useEffect(() => void listings.reveal(current, mounts.byName), [listings, current]);
  return html`
    <nav class="side" aria-label="Catalog" onClick=${click}>
      <header>
        <span>Namespace</span>
        <button class="tool" aria-label="Reload the tree" title="Reload the tree" onClick=${reload}>
          <${Icon} name="reload" />
        </button>
      </header>
      ${mounts.error && html`<${Banner}>Health may be out of date: ${mounts.error.message}<//>`}
      <${Tree} listings=${listings} mounts=${mounts} />
    </nav>`;
}
