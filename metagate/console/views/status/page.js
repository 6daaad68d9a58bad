// How the gateway and the catalog are doing.
import { useRef } from "preact/hooks";
import { call, request } from "../../lib/api.js";
import { html } from "../../lib/html.js";
import { useTitle } from "../../lib/parts.js";
import { Cache, DeadLetters, Ingestion, Latency } from "./figures.js";
import { Health } from "./health.js";
import { readMetrics, remember } from "./metrics.js";
import { usePolled } from "./part.js";
import { Sources } from "./sources.js";

const SECONDS = 5;
// Scoring the catalog may keep the server busy for seconds.
const HEALTH_SECONDS = 60;

export function Status() {
  useTitle("Status");
  const scrapes = useRef([]);
  const metrics = usePolled(SECONDS, async (signal) => {
    const text = await (await request("metrics", { signal })).text();
    return (scrapes.current = remember(scrapes.current, readMetrics(text, Date.now())));
  });
  const mounts = usePolled(SECONDS, (signal) => call("CatalogService/ListMounts", {}, signal));
  const crawls = usePolled(SECONDS, (signal) => call("CrawlService/ListCrawls", {}, signal));
  const backlog = usePolled(SECONDS, (signal) => call("IngestionService/GetBacklog", {}, signal));
  const health = usePolled(HEALTH_SECONDS, (signal) => call("TrustService/GetHealth", {}, signal));
  const deadLetters = Number(backlog.data?.deadLetters ?? 0);
  return html`
    <div class="stack inquiry">
      <header class="titled">
        <h1>Status</h1>
        <span class="muted">Refreshes every ${SECONDS} seconds</span>
      </header>
      <div class="tiles vitals">
        <${Latency} metrics=${metrics} />
        <${Cache} metrics=${metrics} />
        <${Ingestion} backlog=${backlog} />
      </div>
      <${Sources} mounts=${mounts} crawls=${crawls} metrics=${metrics} />
      ${deadLetters > 0 && html`<${DeadLetters} key=${deadLetters} number=${deadLetters} />`}
      <${Health} health=${health} />
    </div>`;
}
