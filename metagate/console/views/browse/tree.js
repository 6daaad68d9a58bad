// The namespace as an ARIA tree. It is one stop for Tab, and the arrows move within it.
import { useEffect, useRef, useState } from "preact/hooks";
import { lastSegment } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { Icon } from "../../lib/icons.js";
import { href } from "../../lib/router.js";
import { healthOf } from "./mounts.js";

export function Tree({ listings, mounts }) {
  const tree = useRef();
  const [focused, setFocused] = useState(null);
  const rows = [...listings.rows()];
  const indexOf = (key) => rows.findIndex((row) => row.key === key);
  const stop = [indexOf(focused), indexOf(listings.current), 0].find((index) => index >= 0);
  const focusAt = (index) => tree.current.children[index]?.focus();

  useEffect(() => {
    tree.current.querySelector('[aria-selected="true"]')?.scrollIntoView({ block: "nearest" });
  }, [listings.current]);

  /** The row that was pressed is about to go, so the focus moves to the one before it. */
  function readMore(row) {
    focusAt(indexOf(row.key) - 1);
    listings.more(row.parent);
  }

  function press(event) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const index = [...tree.current.children].indexOf(event.target);
    const row = rows[index];
    const toggle = () => listings.toggle(row.key);
    const action = {
      ArrowDown: () => focusAt(index + 1),
      ArrowUp: () => focusAt(index - 1),
      Home: () => focusAt(0),
      End: () => focusAt(rows.length - 1),
      ArrowRight: () => (row.expanded === false ? toggle() : row.expanded && focusAt(index + 1)),
      ArrowLeft: () => (row.expanded ? toggle() : focusAt(indexOf(row.parent))),
      Enter: () => event.target.click(),
      " ": () => (row.expanded === undefined ? event.target.click() : toggle()),
    }[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  }

  function item(row, index) {
    const shared = {
      role: "treeitem",
      "aria-level": row.level,
      tabindex: index === stop ? 0 : -1,
      style: { paddingLeft: `${row.level * 14 - 12}px` },
      onFocus: () => setFocused(row.key),
    };
    if (!row.child) return html`<${Note} key=${row.key} row=${row} shared=${shared} act=${() => readMore(row)} />`;
    const mount = row.level === 1 && mounts.byName.get(lastSegment(row.key));
    return html`<${Entry} key=${row.key} row=${row} shared=${shared} listings=${listings} mount=${mount} />`;
  }

  return html`<div ref=${tree} class="tree" role="tree" aria-label="Namespace" onKeyDown=${press}>${rows.map(item)}</div>`;
}

const Note = ({ row, shared, act }) => html`
  <div class="tree-note ${row.failed ? "bad" : ""}" ...${shared} onClick=${row.action ? act : null}>
    <span>${row.note} ${row.action && html`<b>${row.action}</b>`}</span>
  </div>`;

function Entry({ row, shared, listings, mount }) {
  const { name, kind } = row.child;
  const opens = row.expanded !== undefined;
  function toggle(event) {
    event.preventDefault();
    listings.toggle(name);
  }
  return html`
    <a ...${shared} href=${href("asset", { name })} title="${name} (${kind})"
      aria-expanded=${row.expanded} aria-selected=${name === listings.current}
      aria-posinset=${row.position} aria-setsize=${row.size}>
      <span class="twisty" onClick=${opens ? toggle : null}>${opens && html`<${Icon} name="chevron" />`}</span>
      <${Icon} name=${kind} />
      <span class="tree-name">${lastSegment(name)}</span>
      ${mount && html`<${MountMark} mount=${mount} />`}
    </a>`;
}

function MountMark({ mount }) {
  const [tone, label] = healthOf(mount);
  return tone === "bad"
    ? html`<span class="badge bad" title=${mount.error}>${label}</span>`
    : html`<small>${mount.adapter}</small><i class="health-dot ${tone}" role="img" aria-label=${label} title=${label} />`;
}
