// A value that is edited where it stands.
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { html } from "../../lib/html.js";

const PENCIL = "M2.5 13.5l.7-3.2L11 2.5 13.5 5l-7.8 7.8zM9.5 4L12 6.5";

/**
 * `field` has `read(annotation)`, which gives the text to edit, `method` and `change(text, annotation)`, which
 * give the write, `Input`, `hint` and perhaps `icon`. The children are the value as it is shown.
 */
export function Editable({ governing, column = "", label, field, children }) {
  const [editing, setEditing] = useState(false);
  const [warnings, setWarnings] = useState(null);
  const button = useRef();
  useLayoutEffect(() => {
    if (!editing && warnings) button.current?.focus();
  }, [editing]);
  const close = (said = []) => {
    setWarnings(said);
    setEditing(false);
  };
  return html`
    <div class="editable">
      ${children}
      ${governing.editable && !editing && html`
        <button ref=${button} class="quiet edit" aria-label="Edit ${label}" title="Edit ${label}" onClick=${() => setEditing(true)}>
          <svg viewBox="0 0 16 16" aria-hidden="true"><path d=${field.icon ?? PENCIL} /></svg>
        </button>`}
    </div>
    ${editing && html`<${Editor} ...${{ governing, column, label, field, close }} />`}
    ${!editing && warnings?.map((text) => html`<p class="field-note warn" role="status">${text}</p>`)}`;
}

function Editor({ governing, column, label, field: offered, close }) {
  // What is learnt later must not read as something that the user deleted from the text.
  const [field] = useState(offered);
  const [base, setBase] = useState(() => governing.annotationOf(column));
  const [text, setText] = useState(() => field.read(base));
  const [fault, setFault] = useState("");
  const [busy, setBusy] = useState(false);
  const form = useRef();
  const id = useId();
  useLayoutEffect(() => form.current.elements[0].focus(), []);

  async function write() {
    const attempt = (over) => governing.write(field.method, column, field.change(text, over), over);
    try {
      return await attempt(base);
    } catch (error) {
      if (error.code !== "aborted") throw error;
    }
    // One version covers all fields of a name, and a change to another of them is no conflict.
    const present = await governing.reread(column);
    const theirs = field.read(present);
    if (theirs === field.read(base)) return attempt(present);
    setBase(present);
    const what = theirs ? `changed this to “${theirs}”` : "cleared this";
    throw new Error(`${present.authorship?.author || "Someone"} ${what} meanwhile. Save again to replace that.`);
  }

  async function save(event) {
    event.preventDefault();
    if (busy) return;
    if (!field.change(text, base)) return close();
    setBusy(true);
    try {
      close(await write());
    } catch (error) {
      setFault(error.message);
      setBusy(false);
    }
  }

  function onKeyDown(event) {
    if (event.key === "Escape" && !event.isComposing) close();
    else if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) save(event);
  }

  return html`
    <form class="editor" ref=${form} onSubmit=${save} onKeyDown=${onKeyDown}>
      <${field.Input} aria-label=${label} aria-describedby=${id} aria-invalid=${Boolean(fault)}
        value=${text} onInput=${(event) => setText(event.target.value)} />
      <div id=${id}>
        ${fault ? html`<p class="field-note bad" role="alert">${fault}</p>` : html`<p class="field-note">${field.hint}</p>`}
      </div>
      <div class="row">
        <button class="primary" aria-disabled=${busy}>${busy ? "Saving…" : "Save"}</button>
        <button type="button" onClick=${() => close()}>Cancel</button>
      </div>
    </form>`;
}

/** For a text that `Annotate` sets. */
export const annotated = (key, Input, hint) => ({
  method: "Annotate",
  read: (annotation) => annotation[key] ?? "",
  change: (text, annotation) => text.trim() !== (annotation[key] ?? "") && { [key]: text },
  Input,
  hint,
});

const DESCRIPTION = annotated(
  "description",
  (props) => html`<textarea rows="3" ...${props} />`,
  "Ctrl+Enter saves. The source's own comment stays as it is.",
);

/** `of` is an asset or, with `column`, one of its columns. */
export const Description = ({ governing, of: { description, comment }, column }) => html`
  <${Editable} governing=${governing} column=${column} field=${DESCRIPTION} label=${column ? `description of ${column}` : "description"}>
    <div class="prose">
      ${description || comment || (!column && html`<span class="muted">No description yet</span>`)}
      ${description && comment && description !== comment && html`<p class="field-note">In the source: ${comment}</p>`}
    </div>
  <//>`;
