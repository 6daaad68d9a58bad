// The decisions that this node recorded, newest first.
import { askAgain, Choice, Form, Text, valuesOf } from "../../lib/fields.js";
import { plural } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { AssetLink, Badge, Banner, Card, Empty, Loaded, Table, Time } from "../../lib/parts.js";
import { href } from "../../lib/router.js";
import { RuleLinks } from "./effects.js";
import { More, usePages } from "./paging.js";
import { spelled } from "./principal.js";

const OUTCOMES = { allowed: "good", denied: "bad", error: "warn" };
const PERIODS = [["", "any time"], ["300", "5 minutes"], ["3600", "an hour"], ["86400", "a day"]];

function Who({ principal = {}, resource, action, caller }) {
  const { user, groups: group, attributes = {} } = principal;
  const attribute = Object.entries(attributes).map(([name, value]) => `${name}=${JSON.stringify(value)}`);
  const again = href("access", { name: resource, user, group, attribute, action });
  return spelled(principal) ? html`<a href=${again} title="View as them now">${spelled(principal)}</a>` : caller;
}

function Decision(record) {
  const masks = Object.entries(record.masks ?? {}).map(([column, kind]) => `${column} (${kind})`).sort();
  const terms = [
    record.deniedColumns && `Denied: ${record.deniedColumns.join(", ")}`,
    masks.length && `Masked: ${masks.join(", ")}`,
    record.rowFilter && `Rows: ${record.rowFilter}`,
    record.error,
    record.reason,
    record.truncated && "The record is cut short.",
  ];
  return html`
    <tr>
      <td class="muted brief"><${Time} at=${record.time} /></td>
      <td>
        <${Who} ...${record} />
        <div class="muted" title="Request ${record.requestId}">${record.method} by ${record.caller}</div>
      </td>
      <td class="long">${record.action} ${record.resource && html`<${AssetLink} name=${record.resource} />`}</td>
      <td class="long">
        <${Badge} tone=${OUTCOMES[record.outcome]}>${record.outcome}<//>
        ${record.shadow && html` <${Badge}>shadow mode: not enforced<//>`}
        ${terms.filter(Boolean).map((term) => html`<div class="muted">${term}</div>`)}
      </td>
      <td><${RuleLinks} ids=${record.ruleIds} /></td>
    </tr>`;
}

function Listing({ replies, next }) {
  const rows = replies.flatMap((reply) => reply.decisions ?? [])
    .map((record) => html`<${Decision} ...${record} />`);
  const dropped = replies.reduce((sum, reply) => sum + Number(reply.dropped ?? 0), 0);
  const warnings = new Set(replies.flatMap((reply) => reply.warnings ?? []));
  if (dropped) warnings.add(`${plural(dropped, "decision")} of this time could not be recorded.`);
  return html`
    ${[...warnings].map((warning) => html`<${Banner}>${warning}<//>`)}
    <${Card} title="Recent decisions" aside=${html`<span class="muted">Of this node, newest first</span>`}>
      ${rows.length
        ? html`<${Table} head=${["When", "Who", "What", "Outcome", "Rules"]} rows=${rows} />`
        : html`<${Empty} title="No decisions found">Each replica records its own, as engines and people ask it.<//>`}
      <${More} next=${next}>Older decisions<//>
    <//>`;
}

export function Decisions({ query }) {
  const filters = valuesOf(query, "user", "resource", "outcome", "within");
  const { within, ...conditions } = filters;
  const pages = usePages("AuditService/ListDecisions", filters, (reply) => reply.decisions, () => ({
    ...conditions,
    pageSize: 50,
    startTime: Number(within) ? new Date(Date.now() - within * 1000) : undefined,
  }));
  if (pages.error?.code === "permission_denied") {
    return html`
      <${Card}><${Empty} title="Decisions are for administrators">
        They tell who read what. Your own access is under View as.
      <//><//>`;
  }
  const submit = (values) => askAgain("access", { tab: "decisions", ...values }, pages);
  return html`
    <${Form} values=${filters} onSubmit=${submit}>
      <${Text} label="User or caller" name="user" />
      <${Text} label="At or below" name="resource" placeholder="mount.schema" />
      <${Choice} label="Outcome" name="outcome" options=${[["", "any"], ...Object.keys(OUTCOMES)]} />
      <${Choice} label="Within" name="within" options=${PERIODS} />
      <button class="primary">Filter</button>
    <//>
    <${Loaded} of=${pages}>${(replies) => html`<${Listing} replies=${replies} next=${pages.next} />`}<//>`;
}
