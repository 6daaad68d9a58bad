// The figures that the page takes from Prometheus's text format.

export const SLO_SECONDS = 0.01;
export const SLO_SHARE = 0.99;
// The calls that the alert MetagateSlowDecisions watches.
const DECIDING = ["Decide", "DecideStream"];
const WINDOW_MS = 5 * 60 * 1000;

function* samples(text, name) {
  for (const [, labels, value] of text.matchAll(new RegExp(`^metagate_${name}(?:\\{(.*)\\})? (\\S+)$`, "gm"))) {
    const pairs = [...(labels ?? "").matchAll(/(\w+)="((?:[^"\\]|\\.)*)"/g)];
    const unescaped = pairs.map(([, key, quoted]) => [key, quoted.replace(/\\(["\\])/g, "$1")]);
    yield { ...Object.fromEntries(unescaped), value: Number(value) };
  }
}

/** `buckets` are [upper bound, decisions up to it], rising. `reads` has `hit`, `miss` and `stale` by mount. */
export function readMetrics(text, at) {
  const buckets = new Map();
  for (const { method, le, value } of samples(text, "request_duration_seconds_bucket")) {
    const bound = le === "+Inf" ? Infinity : Number(le);
    if (DECIDING.includes(method)) buckets.set(bound, (buckets.get(bound) ?? 0) + value);
  }
  const reads = new Map();
  for (const { mount, result, value } of samples(text, "cache_reads_total")) {
    reads.set(mount, { ...reads.get(mount), [result]: value });
  }
  return { at, buckets: [...buckets], reads };
}

export const total = (buckets) => buckets.at(-1)?.[1] ?? 0;

/** The scrapes of the last minutes, oldest first. A count that fell is a restart's or another node's. */
export function remember(scrapes, scrape) {
  const fell = scrapes.length && total(scrape.buckets) < total(scrapes.at(-1).buckets);
  return [...(fell ? [] : scrapes.filter(({ at }) => scrape.at - at <= WINDOW_MS)), scrape];
}

export const between = (first, last) =>
  last.buckets.map(([bound, count], index) => [bound, count - (first.buckets[index]?.[1] ?? 0)]);

/** As `histogram_quantile`: linear within a bucket, and the last finite bound for what lies past it. */
export function quantile(buckets, share) {
  const rank = share * total(buckets);
  const index = buckets.findIndex(([, count]) => count >= rank);
  const [[low, below], [high, count]] = [buckets[index - 1] ?? [0, 0], buckets[index]];
  return high === Infinity ? low : low + ((high - low) * (rank - below)) / (count - below);
}

/** This is exact, since a bucket ends at the SLO. */
export const shareInTime = (buckets) => buckets.find(([bound]) => bound === SLO_SECONDS)[1] / total(buckets);

/** A stale answer is counted among the misses too. */
export const hitRate = ({ hit = 0, miss = 0 } = {}) => (hit + miss ? hit / (hit + miss) : undefined);
