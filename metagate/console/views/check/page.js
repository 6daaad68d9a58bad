// Proposes a change to the gate. It never overrides, so opening a link to a check writes nothing.
import { useLayoutEffect, useState } from "preact/hooks";
import { ApiError, call, useLoad } from "../../lib/api.js";
import { askAgain, Choice, Form, valuesOf } from "../../lib/fields.js";
import { html } from "../../lib/html.js";
import { NameInput } from "../../lib/name-input.js";
import { Banner, Card, Empty, Loaded, useTitle } from "../../lib/parts.js";
import { FORMATS, recognise } from "./formats.js";
import { Verdict } from "./verdict.js";

// A longer schema stays out of the URL, which could no longer be sent to anyone.
const LINKED_CHARACTERS = 8000;
const CHANGES = [["", "New schema or DDL"], ["yes", "Drop the asset"]];
const DIALECTS = [["", "the source's"], "trino", "spark", "postgres", "mysql", "sqlite", "bigquery"];
const EXAMPLE = "ALTER TABLE orders DROP COLUMN email;\n\nor a whole schema in SQL, Avro, JSON Schema or Protobuf";

async function check({ name, drop, schema: text, format, dialect, new: isNew }, signal) {
  if (drop) return call("GateService/CheckChange", { name, drop: true }, signal);
  format ||= recognise(text);
  if (!format) throw new ApiError("invalid_argument", "The format cannot be told from the text; choose one.");
  const proposal = { name, schema: { format, text }, allowNew: Boolean(isNew) };
  return call("GateService/CheckChange", format === "sql" ? { ...proposal, dialect } : proposal, signal);
}

function Proposal({ values, judged, onSubmit }) {
  const [draft, setDraft] = useState(values);
  useLayoutEffect(() => setDraft(values), [JSON.stringify(values)]);
  const edited = judged && ["name", "drop", ...(draft.drop ? [] : ["schema", "format", "dialect", "new"])]
    .some((key) => (draft[key] ?? "").trim() !== values[key].trim());
  const [drop, found] = [Boolean(draft.drop), recognise(draft.schema)];
  const formats = [["", found ? `${FORMATS[found]} (recognised)` : "from the text"], ...Object.entries(FORMATS)];
  function submitByKey(event) {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.target.form.requestSubmit();
  }
  return html`
    <${Form} values=${values} onSubmit=${onSubmit} onInput=${setDraft}>
      <${NameInput} />
      <${Choice} label="Change" name="drop" options=${CHANGES} />
      <label class="field whole" hidden=${drop}>
        Schema or DDL
        <textarea name="schema" rows="7" required=${!drop} spellcheck=${false} placeholder=${EXAMPLE}
          onKeyDown=${submitByKey} />
      </label>
      <${Choice} label="Format" name="format" options=${formats} hidden=${drop} />
      <${Choice} label="SQL dialect" name="dialect" options=${DIALECTS}
        hidden=${drop || (draft.format || found) !== "sql"} />
      <label class="tick" hidden=${drop}><input type="checkbox" name="new" /> It may not exist yet</label>
      <button class="primary">Check</button>
    <//>
    ${edited && html`
      <${Banner} tone="accent">The proposal was edited after the verdict below. Check it again.<//>`}`;
}

export function Check({ query }) {
  useTitle("Check a change");
  const [long, setLong] = useState({});
  const values = valuesOf(query, "name", "drop", "schema", "format", "dialect", "new");
  if (query.get("pasted") === long.id) values.schema = long.text;
  const ready = values.name && (values.drop || values.schema);
  const answer = useLoad(ready ? JSON.stringify(values) : null, (signal) => check(values, signal));
  function submit({ name, drop, schema, ...options }) {
    let proposal = drop ? { drop } : { ...options, schema };
    if (!drop && schema.length > LINKED_CHARACTERS) {
      proposal = { ...options, pasted: String(Date.now()) };
      setLong({ id: proposal.pasted, text: schema });
    }
    askAgain("check", { name: name.trim(), ...proposal }, answer);
  }
  const prompt = query.has("pasted") ? "That schema was too long for a link" : "Will it break anything?";
  return html`
    <div class="stack inquiry">
      <h1>Check a change</h1>
      <${Proposal} values=${values} judged=${answer.data} onSubmit=${submit} />
      ${ready
        ? html`<${Loaded} of=${answer}>${({ verdict }) => html`<${Verdict} ...${verdict} />`}<//>`
        : html`
          <${Card}><${Empty} title=${prompt}>
            The gate compares a proposal with the present schema, and follows lineage to those who read it.
            ${" "}Nothing is changed.
          <//><//>`}
    </div>`;
}
