// A decision, column by column, with the rules behind it.
import { count, plural } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { AssetLink, Badge, Banner, Card, Table } from "../../lib/parts.js";
import { Effect, RuleLinks } from "./effects.js";
import { spelled } from "./principal.js";

const STATES = {
  allowed: { tone: "good", effect: "allow" },
  masked: { tone: "warn", effect: "mask" },
  denied: { tone: "bad", effect: "deny" },
};

function judged({ columns, decision, rules = [], tags = [] }) {
  const denied = new Set(decision.deniedColumns);
  const masks = new Map(decision.masks?.map((mask) => [mask.column, mask]));
  const tagsOf = Map.groupBy(tags, (trace) => trace.column);
  return columns.map(({ name, type }) => {
    const state = denied.has(name) ? "denied" : masks.has(name) ? "masked" : "allowed";
    const covers = (rule) => rule.effect === STATES[state].effect && (rule.columns?.includes(name) ?? true);
    const ids = rules.filter(covers).map(({ id }) => id);
    const carried = new Set(tagsOf.get(name)?.map(({ tag }) => tag));
    return { name, type, state, ids, mask: masks.get(name), tags: carried };
  });
}

function Summary({ question, decision, rows }) {
  const byState = Object.groupBy(rows, (row) => row.state);
  const partly = byState.allowed || byState.masked;
  const [tone, title, verb] = decision.allowed
    ? ["good", "Allowed", "may"]
    : partly ? ["warn", "Partly allowed", "may partly"] : ["bad", "Denied", "may not"];
  const counts = Object.keys(STATES).filter((state) => byState[state])
    .map((state) => `${count(byState[state].length)} ${state}`);
  const who = spelled(question.principal) || "You";
  const facts = [
    rows.length && `${plural(rows.length, "column")}: ${counts.join(", ")}`,
    decision.rowFilter ? "some rows" : (decision.allowed || partly) && "every row",
    `policy revision ${decision.revision ?? 0}`,
  ];
  return html`
    <div class="banner outcome ${tone}" role="status">
      <h2>${title}</h2>
      <p>${who} ${verb} ${question.action} <${AssetLink} name=${question.resource} /></p>
      <p class="muted">${facts.filter(Boolean).join(" · ")}</p>
    </div>`;
}

const Column = ({ name, type, tags, state, mask, ids, unexplained }) => html`
  <tr>
    <td>
      <span class="words"><code>${name}</code>${[...tags].map((tag) => html`<${Badge}>${tag}<//>`)}</span>
      <div class="muted clipped" title=${type}>${type}</div>
    </td>
    <td><${Badge} tone=${STATES[state].tone}>${state}${mask && `: ${mask.kind}`}<//></td>
    <td class="long">${mask && html`<code>${mask.sql}</code>`}</td>
    ${!unexplained && html`
      <td>
        <${RuleLinks} ids=${ids} />
        ${state === "denied" && !ids.length && html`<span class="muted">No rule allows it</span>`}
      </td>`}
  </tr>`;

function Traces({ traces }) {
  const rows = traces.map(({ id, effect, reason, columns }) => html`
    <tr>
      <td><${RuleLinks} ids=${[id]} /></td>
      <td><${Effect} effect=${effect} /></td>
      <td class="long">${reason}${columns && html`<div class="muted">Columns: ${columns.join(", ")}</div>`}</td>
    </tr>`);
  return html`<${Table} head=${["Rule", "Effect", "Why"]} rows=${rows} />`;
}

const Reasons = ({ rules, nearMisses, truncated }) => html`
  <${Card} title="Rules responsible">
    ${rules
      ? html`<${Traces} traces=${rules} />`
      : html`<p class="muted">No rule matches, and the default is to deny.</p>`}
    ${nearMisses && html`
      <details open=${!rules}>
        <summary>${truncated && "More than "}${plural(nearMisses.length, "rule")} nearly applied</summary>
        <${Traces} traces=${nearMisses} />
      </details>`}
  <//>`;

export function Explanation(answer) {
  const { question, decision, unread, stale, unexplained } = answer;
  const rows = judged(answer);
  const head = ["Column", "Access", "Read as", ...(unexplained ? [] : ["Rules"])];
  const columns = rows.map((row) => html`<${Column} ...${row} unexplained=${unexplained} />`);
  return html`
    ${unread && html`
      <${Banner}>
        Its columns could not be read, so this is about the name as a whole, without masks: ${unread.message}
      <//>`}
    ${stale && html`<${Banner}>Its source is not answering, so these are the columns that were last seen.<//>`}
    <${Summary} question=${question} decision=${decision} rows=${rows} />
    ${decision.rowFilter && html`<${Card} title="Row filter"><pre>${decision.rowFilter}</pre><//>`}
    ${rows.length > 0 && html`<${Card} title="Columns"><${Table} head=${head} rows=${columns} /><//>`}
    ${unexplained
      ? html`<p class="muted">The rules responsible are shown only to those who govern this asset.</p>`
      : html`<${Reasons} ...${answer} />`}`;
}
