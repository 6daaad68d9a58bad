// The search box of the top bar. What is typed goes to the URL, and the search view follows that.
import { useLayoutEffect, useRef } from "preact/hooks";
import { html } from "../../lib/html.js";
import { Icon } from "../../lib/icons.js";
import { currentRoute, go } from "../../lib/router.js";
import { searchOf } from "./filters.js";

export function focusSearch() {
  const box = document.querySelector(".search-box input");
  box.focus();
  box.select();
}

/** Only the first key is a step of the Back button. */
function search(q) {
  const { view, query } = currentRoute();
  const within = view === "search";
  go("search", { ...(within ? searchOf(query) : {}), q }, { replace: within });
}

function press(event) {
  if (event.isComposing || !["Escape", "ArrowDown", "Enter"].includes(event.key)) return;
  event.preventDefault();
  if (event.key === "Escape") document.querySelector("main").focus({ preventScroll: true });
  else if (currentRoute().view !== "search") search(event.target.value);
  else document.querySelector(".hit h2 a")?.focus();
}

export function SearchBox({ route }) {
  const input = useRef();
  useLayoutEffect(() => {
    // Not from `route`, which may be a key behind a quick typist.
    const { view, query } = currentRoute();
    const text = (view === "search" && query.get("q")) || "";
    if (input.current.value !== text) input.current.value = text;
  }, [route]);
  return html`
    <div class="search-box" role="search">
      <${Icon} name="search" />
      <input ref=${input} type="search" aria-label="Search" placeholder="Search every source" autocomplete="off"
        spellcheck=${false} onInput=${(event) => search(event.target.value)} onKeyDown=${press} />
      <kbd aria-hidden="true">/</kbd>
    </div>`;
}
