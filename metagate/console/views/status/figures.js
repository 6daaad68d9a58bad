// The three headline figures.
import { useCall } from "../../lib/api.js";
import { count, duration, plural } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { Badge, Table, Time } from "../../lib/parts.js";
import { between, hitRate, quantile, shareInTime, SLO_SECONDS, SLO_SHARE, total } from "./metrics.js";
import { Meter, Part, percent } from "./part.js";

const METRICS = "the monitor, engine or administrator role";
// Where the alert MetagateIngestionLagging begins.
const LAGGING_SECONDS = 60;
const MOST_LETTERS = 10;

const milliseconds = (seconds) => `${count((seconds * 1000).toPrecision(2))} ms`;
const p99 = (buckets) => milliseconds(quantile(buckets, SLO_SHARE));

const Figure = ({ value, unit, children }) => html`
  <p class="headline"><strong>${value}</strong> <span class="muted">${unit}</span> ${children}</p>`;

function Slo({ buckets }) {
  const met = shareInTime(buckets) >= SLO_SHARE;
  return html`<${Badge} tone=${met ? "good" : "bad"}>${met ? "SLO met" : "SLO missed"}<//>`;
}

function Lately({ scrapes }) {
  const [first, last] = [scrapes[0], scrapes.at(-1)];
  if (first === last) return html`<p class="muted">Recent calls show after the next refresh</p>`;
  const buckets = between(first, last);
  const figure = total(buckets)
    ? html`p99 ${p99(buckets)} of ${count(total(buckets))} <${Slo} buckets=${buckets} />`
    : "no decisions";
  return html`<p>Last ${duration((last.at - first.at) / 1000)}: ${figure}</p>`;
}

function latency(scrapes) {
  const { buckets } = scrapes.at(-1);
  const slo = milliseconds(SLO_SECONDS);
  return html`
    ${total(buckets)
      ? html`
        <${Figure} value=${p99(buckets)} unit="p99"><${Slo} buckets=${buckets} /><//>
        <p>${percent(shareInTime(buckets))} of ${plural(total(buckets), "decision")} within ${slo}</p>
        <${Lately} scrapes=${scrapes} />`
      : html`<${Figure} value="–" unit="no decisions yet" />`}
    <p class="footnote">
      The SLO is a p99 under ${slo}. This node's Decide and DecideStream calls since it started, estimated from
      ${" "}histogram buckets, without the network or the wait for a worker.
    </p>`;
}

export const Latency = ({ metrics }) => html`
  <${Part} title="Decision latency" of=${metrics} needs=${METRICS}>${latency}<//>`;

function cache(scrapes) {
  const sum = (result) => [...scrapes.at(-1).reads.values()].reduce((all, reads) => all + reads[result], 0);
  const [hit, miss, stale] = ["hit", "miss", "stale"].map(sum);
  const rate = hitRate({ hit, miss });
  return html`
    <${Figure} value=${percent(rate)} unit=${hit + miss ? `of ${plural(hit + miss, "read")}` : "no reads yet"} />
    <${Meter} share=${rate} tone="accent" />
    <p>${count(miss)} missed${stale > 0 && `, of which ${count(stale)} got a stale answer`}</p>
    <p class="footnote">This node's reads of all sources since it started.</p>`;
}

export const Cache = ({ metrics }) => html`
  <${Part} title="Cache hit rate" of=${metrics} needs=${METRICS}>${cache}<//>`;

function ingestion({ events, oldestTime, deadLetters }) {
  const lag = oldestTime ? (Date.now() - Date.parse(oldestTime)) / 1000 : 0;
  const [tone, state] = lag > LAGGING_SECONDS ? ["bad", "Lagging"] : ["good", events ? "Keeping up" : "Up to date"];
  return html`
    <${Figure} value=${duration(lag)}><${Badge} tone=${tone}>${state}<//><//>
    <p>${plural(events ?? 0, "event")} waiting</p>
    <p>${deadLetters ? html`<${Badge} tone="warn">${plural(deadLetters, "dead letter")}<//>` : "No dead letters"}</p>
    <p class="footnote">How long the oldest lineage event has waited to enter the graph, on any replica.</p>`;
}

export const Ingestion = ({ backlog }) => html`
  <${Part} title="Ingestion lag" of=${backlog} needs="the administrator role">${ingestion}<//>`;

const Letter = ({ id, acceptTime, format, sender, reason }) => html`
  <tr>
    <td>${id}</td>
    <td class="muted brief"><${Time} at=${acceptTime} /></td>
    <td>${sender} <${Badge}>${format}<//></td>
    <td class="long">${reason}</td>
  </tr>`;

export function DeadLetters({ number }) {
  const letters = useCall("IngestionService/ListDeadLetters", { pageSize: MOST_LETTERS });
  const aside = number > MOST_LETTERS
    && html`<span class="muted">The oldest ${MOST_LETTERS} of ${count(number)}</span>`;
  return html`
    <${Part} title="Dead letters" aside=${aside} of=${letters} needs="the administrator role">
      ${({ deadLetters = [] }) => html`
        <${Table} head=${["Id", "Accepted", "Sender", "Why it could not be used"]}
          rows=${deadLetters.map((letter) => html`<${Letter} ...${letter} />`)} />`}
    <//>`;
}
