// Tags, each with where it came from.
import { html } from "../../lib/html.js";
import { Badge } from "../../lib/parts.js";
import { href } from "../../lib/router.js";
import { Editable } from "./editing.js";

const SOURCES = {
  policy: "policy file",
  api: "API",
  classifier: "classifier",
  source: "source",
  sample: "sample",
  registration: "registration",
};

function fromLineage({ origin, originColumn }) {
  if (!origin) return "lineage, from an asset hidden from you";
  const place = originColumn ? `${origin}.${originColumn}` : origin;
  return html`lineage from <a href=${href("asset", { name: origin, filter: originColumn })}>${place}</a>`;
}

function fromTrace({ source, detail, column }, name) {
  const words = SOURCES[source] ?? source;
  if (source === "classifier") return detail === column ? words : `${words}, by the field ${detail}`;
  return detail && detail.toLowerCase() !== name.toLowerCase() ? `${words}, on ${detail}` : words;
}

function origins(tag, holder, traces, governing) {
  // The asset's own account of lineage is the caller's, while a trace's may be another principal's.
  const placed = traces.filter((one) => one.tag === tag && one.source !== "lineage");
  const found = [
    ...new Set(placed.map((one) => fromTrace(one, governing.name))),
    ...(holder.propagatedTags ?? []).filter((one) => one.tag === tag).map(fromLineage),
  ];
  if (found.length) return found;
  if (governing.traceError) return [governing.traceError.code === "permission_denied" ? "origin withheld" : "origin unknown"];
  // A source's tag that is not imported is on the asset, but not in the policy.
  return governing.traced ? ["source, not enforced"] : [];
}

const tagsIn = (text) => [...new Set(text.toLowerCase().split(/[\s,]+/).filter(Boolean))];

/** A sample's tags are in no annotation, but can be removed like those that are. */
function tagField(traces) {
  const sampled = traces.filter((one) => one.source === "sample").map((one) => one.tag);
  const own = (annotation) => [...new Set([...(annotation.tags ?? []), ...sampled])];
  return {
    method: "SetTags",
    read: (annotation) => own(annotation).join(", "),
    change(text, annotation) {
      const [before, after] = [own(annotation), tagsIn(text)];
      const add = after.filter((tag) => !before.includes(tag));
      const remove = before.filter((tag) => !after.includes(tag));
      return add.length + remove.length > 0 && { add, remove };
    },
    icon: "M2.5 2.5H8l6 6L8.5 14l-6-6zM5 5.5h1",
    Input: TagInput,
    hint: "Separate tags with commas. Those from elsewhere stay, and are changed where they come from.",
  };
}

const TagInput = (props) => html`<input autocomplete="off" spellcheck=${false} placeholder="pii.email, finance" ...${props} />`;

/** `of` is an asset or, with `column`, one of its columns. */
export function Tags({ governing, of, column }) {
  const traces = governing.tracesOf(column);
  const item = (tag) => html`
    <li>
      <${Badge} tone="accent">${tag}<//>${" "}
      <span class="field-note">${origins(tag, of, traces, governing).map((one, position) => [position > 0 && " · ", one])}</span>
    </li>`;
  return html`
    <${Editable} governing=${governing} column=${column} field=${tagField(traces)} label=${column ? `tags of ${column}` : "tags"}>
      ${of.tags ? html`<ul class="tag-list">${of.tags.map(item)}</ul>` : !column && html`<span class="muted">None</span>`}
    <//>`;
}
