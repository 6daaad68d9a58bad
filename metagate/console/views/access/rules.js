// The rules that the caller governs.
import { useEffect, useState } from "preact/hooks";
import { askAgain, Choice, Form, Text, valuesOf } from "../../lib/fields.js";
import { count, plural } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { Badge, Card, Empty, Loaded, Table, Time } from "../../lib/parts.js";
import { Effect, EFFECTS } from "./effects.js";
import { More, usePages } from "./paging.js";

const ROWS = 100;

function Rule({ rule, origin, authorship = {} }) {
  const expired = Date.parse(rule.expires) <= Date.now();
  return html`
    <tr>
      <td><code>${rule.id}</code><div class="muted">${rule.description}</div></td>
      <td>
        <span class="words">
          <${Effect} effect=${rule.effect} />
          ${rule.mask} ${rule.actions?.join(", ").replace("*", "every action")}
          ${rule.override && html`<${Badge} tone="accent">override<//>`}
          ${rule.expires && html`
            <${Badge} tone=${expired ? "bad" : ""}>${expired ? "expired" : "until"} ${rule.expires}<//>`}
        </span>
      </td>
      <td class="long" data-label="On">
        ${(rule.resource ?? "*") === "*" ? "everywhere" : html`<code>${rule.resource}</code>`}
        ${rule.tag && html` tagged <${Badge}>${rule.tag}<//>`}
        ${rule.columns && html`<div class="muted">columns <code>${rule.columns.join(", ")}</code></div>`}
        ${rule.where && html`<div class="muted">where <code>${rule.where}</code></div>`}
      </td>
      <td data-label="For">
        ${rule.principals?.map((name) => (name === "*" ? "everyone" : name)).join(", ")}
        ${rule.except && html`<div class="muted">except ${rule.except.join(", ")}</div>`}
      </td>
      <td class="muted">
        ${origin === "file" ? "policy file" : `API, by ${authorship.author}`}
        ${authorship.updateTime && html`<div class="muted"><${Time} at=${authorship.updateTime} /></div>`}
      </td>
    </tr>`;
}

function Listing({ replies, next, matches, filters }) {
  const [most, setMost] = useState(ROWS);
  useEffect(() => setMost(ROWS), [JSON.stringify(filters)]);
  const read = replies.flatMap((reply) => reply.rules ?? []);
  const found = read.filter(matches);
  const rows = found.slice(0, most).map((stored) => html`<${Rule} ...${stored} />`);
  const title = `${found.length < read.length ? `${count(found.length)} of ` : ""}${plural(read.length, "rule")}`;
  const aside = next && html`<span class="muted">More are not read yet</span>`;
  const filtered = Object.values(filters).some(Boolean);
  return html`
    <${Card} title=${read.length > 0 && title} aside=${aside}>
      ${rows.length
        ? html`<${Table} head=${["Rule", "Effect", "On", "For", "From"]} rows=${rows} />`
        : html`
          <${Empty} title=${filtered ? `No rule matches${next ? " so far" : ""}` : "No rules to show"}>
            You see the rules on what you govern. An administrator sees them all.
          <//>`}
      ${found.length > most
        ? html`<${More} next=${{ more: () => setMost(most + ROWS) }}>Show more<//>`
        : html`<${More} next=${next}>Read more rules<//>`}
    <//>`;
}

export function Rules({ query }) {
  const filters = valuesOf(query, "q", "effect", "resource", "id");
  const { q, effect, resource, id } = filters;
  const words = q.toLowerCase().split(/\s+/);
  function matches({ rule }) {
    const text = Object.values(rule).join(" ").toLowerCase();
    return (!effect || rule.effect === effect) && words.every((word) => text.includes(word));
  }
  const pages = usePages("GovernanceService/ListRules", { resource, id }, (reply) => reply.rules?.some(matches));
  const submit = (values) => askAgain("access", { tab: "rules", ...values }, pages);
  return html`
    <${Form} values=${filters} onSubmit=${submit}>
      <${Text} label="Words" name="q" placeholder="a principal, a tag, a column" />
      <${Text} label="At or below" name="resource" placeholder="mount.schema" />
      <${Text} label="Rule id" name="id" />
      <${Choice} label="Effect" name="effect" options=${[["", "any"], ...Object.keys(EFFECTS)]} />
      <button class="primary">Filter</button>
    <//>
    <${Loaded} of=${pages}>
      ${(replies) => html`
        <${Listing} replies=${replies} next=${pages.next} matches=${matches} filters=${filters} />`}
    <//>`;
}
