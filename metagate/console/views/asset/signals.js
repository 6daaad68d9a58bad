// Four things about trust, kept apart: data may be fresh and bad.
import { ago, count, duration } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { AssetLink, Badge, Banner, Empty, Loaded, Table, Time } from "../../lib/parts.js";
import { useFirst } from "./lists.js";

const TONES = {
  good: ["fresh", "good", "current", "reviewed", "passed", "healthy", "certified"],
  warn: ["warned", "stale", "overdue", "degraded", "deprecated"],
  bad: ["late", "bad", "failed", "unhealthy"],
};
const WITNESSES = { crawl: "a crawl", registration: "a deploy", lineage: "lineage", source: "its source" };

const toneOf = (state) => Object.keys(TONES).find((tone) => TONES[tone].includes(state)) ?? "";

export const State = ({ of = "unknown" }) => html`<${Badge} tone=${toneOf(of)}>${of}<//>`;

export const StaleBanner = ({ origin }) => origin?.stale && html`
  <${Banner}>
    <strong>This answer is stale.</strong> The source is failing, so this is what it last said,${" "}
    <${Time} at=${origin.fetchTime} />.
  <//>`;

function freshness({ lastWrite, frequency, reason, state }) {
  if (state === "static") return ["Not expected to change"];
  const due = frequency && `due every ${duration(frequency).replace(/^1 /, "")}`;
  return lastWrite ? [`Written ${ago(lastWrite.time)}`, due || reason] : [reason];
}

function quality({ results }) {
  if (!results) return ["No checks have reported"];
  const outcomes = Map.groupBy(results, (result) => result.check.outcome ?? "not run");
  return [[...outcomes].map(([outcome, some]) => `${count(some.length)} ${outcome}`).join(", ")];
}

const entry = ({ confirmTime, witness }) => [
  confirmTime ? `Confirmed ${ago(confirmTime)}` : "Nothing has confirmed it",
  confirmTime && `by ${WITNESSES[witness] ?? witness}`,
];

const review = ({ reviewTime, reviewer, pending }) => [
  reviewTime ? `Reviewed ${ago(reviewTime)}${reviewer ? ` by ${reviewer}` : ""}` : "Never reviewed",
  pending && "a new definition waits",
];

const SIGNALS = [
  ["Freshness", "freshness", freshness],
  ["Quality", "quality", quality],
  ["Entry age", "entry", entry],
  ["Last review", "review", review],
];

export function Signals({ trust }) {
  if (trust.error) return html`<${Banner}>Freshness, quality and entry age are not known: ${trust.error.message}<//>`;
  const tile = ([title, key, say]) => {
    const signal = trust.data?.[key];
    return html`
      <section class="card signal ${toneOf(signal?.state)}" aria-label=${title}>
        <h2>${title}</h2>
        ${signal
          ? html`<strong>${signal.state}</strong>${say(signal).map((line) => line && html`<p>${line}</p>`)}`
          : html`<div class="skeleton"><i /></div>`}
      </section>`;
  };
  return html`
    <div class="signals">${SIGNALS.map(tile)}</div>
    ${trust.data?.warnings?.map((text) => html`<${Banner}>${text}<//>`)}`;
}

const teller = ({ job, source, column }) => (job ? html`<${AssetLink} name=${job} />` : [source, column].join(" "));

const checkRow = ({ check, ...told }) => html`
  <tr>
    <td>${check.name}</td>
    <td><${State} of=${check.outcome ?? "not run"} /></td>
    <td data-label="Column">${check.column && html`<code>${check.column}</code>`}</td>
    <td data-label="Ran">${check.time && html`<${Time} at=${check.time} />`}</td>
    <td data-label="Told by">${teller(told)}</td>
  </tr>`;

const writeRow = (write) => html`
  <tr>
    <td>${write.timeEstimated && "about "}<${Time} at=${write.time} /></td>
    <td data-label="Rows">${write.rows && count(write.rows)}</td>
    <td data-label="Bytes">${write.bytes && count(write.bytes)}</td>
    <td data-label="Told by">${teller(write)}</td>
  </tr>`;

/** What freshness and quality are told from. */
export function Evidence({ trust }) {
  const [checks, more] = useFirst(trust.data?.quality?.results ?? []);
  const writes = trust.data?.freshness?.writes;
  return html`
    <${Loaded} of=${trust}>${() => html`
      ${checks.length > 0 && html`<${Table} head=${["Check", "Outcome", "Column", "Ran", "Told by"]} rows=${checks.map(checkRow)} />`}
      ${more}
      ${writes && html`<${Table} head=${["Written", "Rows", "Bytes", "Told by"]} rows=${writes.map(writeRow)} />`}
      ${!checks.length && !writes && html`
        <${Empty} title="No checks or writes are known">They come from lineage events, dbt, commits and timestamp columns.<//>`}`}
    <//>`;
}
