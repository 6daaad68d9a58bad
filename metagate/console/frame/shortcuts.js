// The keys that work everywhere, and the dialog that lists them.
import { useLayoutEffect, useRef } from "preact/hooks";
import { html } from "../lib/html.js";
import { currentRoute, go } from "../lib/router.js";
import { PLACES } from "./top-bar.js";

const SECOND_KEY_MILLISECONDS = 2000;

const GROUPS = {
  Anywhere: [["/", "Search"], ["b", "Browse the tree"], ["t", "Switch theme"], ["?", "This list"]],
  "Go to": [["g h", "Home"], ...PLACES.map(([, label, key]) => [`g ${key}`, label])],
  "In the tree": [["↑ ↓", "Move"], ["→ ←", "Expand, collapse"], ["Home End", "First, last"], ["Enter", "Open"]],
  "In search": [["↓ ↑", "Move through the results"], ["Enter", "Open"], ["Esc", "Leave the box"]],
};

function goBy(key) {
  const name = currentRoute().query.get("name");
  const [view] = PLACES.find((place) => place[2] === key) ?? [];
  if (key === "h") go("");
  else if (view && (name || view !== "asset")) go(view, { name });
}

/** `actions` are by key. None runs while the user types, or once a view has used the key itself. */
export function useShortcuts(actions) {
  const latest = useRef();
  latest.current = actions;
  useLayoutEffect(() => {
    let secondKeyUntil = 0;
    function press(event) {
      if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
      if (event.target.closest("input:not([type=checkbox], [type=radio]), textarea, select, dialog")) return;
      const isSecond = event.timeStamp < secondKeyUntil;
      secondKeyUntil = event.key === "g" ? event.timeStamp + SECOND_KEY_MILLISECONDS : 0;
      const action = isSecond ? goBy : latest.current[event.key];
      if (!action) return;
      if (!isSecond) event.preventDefault();
      action(event.key);
    }
    addEventListener("keydown", press);
    return () => removeEventListener("keydown", press);
  }, []);
}

const Shortcut = ([keys, what]) =>
  html`<div><dt>${what}</dt><dd>${keys.split(" ").map((key) => html`<kbd>${key}</kbd>`)}</dd></div>`;

export const Help = ({ dialog }) => html`
  <dialog ref=${dialog} class="card shortcuts" aria-labelledby="shortcuts-title" closedby="any">
    <header>
      <h2 id="shortcuts-title">Keyboard shortcuts</h2>
      <button onClick=${() => dialog.current.close()}>Close</button>
    </header>
    <div class="tiles">
      ${Object.entries(GROUPS).map(
        ([title, keys]) => html`<section><h3>${title}</h3><dl>${keys.map(Shortcut)}</dl></section>`,
      )}
    </div>
  </dialog>`;
