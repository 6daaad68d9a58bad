// Forms whose values live in the URL.
import { useLayoutEffect, useRef } from "preact/hooks";
import { html } from "./html.js";
import { go } from "./router.js";

/** Its fields are set from `values` whenever those change, as on Back. They stay in place, and keep the focus. */
export function Form({ values, onSubmit, onInput, children }) {
  const form = useRef();
  useLayoutEffect(() => {
    for (const [name, value] of Object.entries(values)) {
      const field = form.current.elements[name];
      if (field.type === "checkbox") field.checked = Boolean(value);
      else field.value = value ?? "";
      if (field.selectedIndex < 0) field.selectedIndex = 0;
    }
  }, [JSON.stringify(values)]);
  const read = () => Object.fromEntries(new FormData(form.current));
  function submit(event) {
    event.preventDefault();
    onSubmit(read());
  }
  return html`
    <form class="card fields" ref=${form} onSubmit=${submit} onInput=${() => onInput?.(read())}>${children}</form>`;
}

export const Text = ({ label, name, placeholder }) => html`
  <label class="field">
    ${label}<input name=${name} placeholder=${placeholder} autocomplete="off" spellcheck=${false} />
  </label>`;

/** Each of `options` is a value, or [value, label]. */
export const Choice = ({ label, name, options, hidden }) => html`
  <label class="field choice" hidden=${hidden}>
    ${label}
    <select name=${name} aria-label=${label}>
      ${options.map((option) => [option].flat()).map(([value, text = value]) => html`
        <option value=${value}>${text}</option>`)}
    </select>
  </label>`;

/** Goes to the URL of a question. If that is the present one, its answer is loaded anew. */
export function askAgain(view, values, answer) {
  const before = location.hash;
  go(view, values);
  if (location.hash === before) answer.reload();
}

export const valuesOf = (query, ...names) => Object.fromEntries(names.map((name) => [name, query.get(name) ?? ""]));
