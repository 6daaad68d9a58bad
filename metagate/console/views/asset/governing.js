// What the caller may know and change of an asset: its annotations, and where its tags came from.
import { call, hasToken, useCall, useLoad } from "../../lib/api.js";
import { segments } from "../../lib/format.js";

/** Versions and tags' origins take `govern`. Without it there is a `refusal` and a `traceError`. */
export function useGoverning(asset, revision, onWritten) {
  const { name } = asset;
  const stored = useCall("GovernanceService/GetAnnotations", { name });
  const mounts = useCall("CatalogService/ListMounts");
  const traces = useLoad(`${revision} ${name}`, (signal) => traceTags(asset, revision, signal));
  const mount = mounts.data?.mounts?.find((one) => one.name === segments(name)[0]);
  const fold = (column = "") => (mount?.case === "insensitive" ? column.toLowerCase() : column);
  const pick = ({ annotations = [] }, column = "") =>
    annotations.find((one) => (one.column ?? "") === column) ??
    annotations.find((one) => fold(one.column) === fold(column)) ?? {};

  return {
    name,
    mount,
    editable: Boolean(stored.data) && !mounts.loading,
    refusal: stored.error,
    traced: Boolean(traces.data),
    traceError: traces.error,
    tracesOf: (column = "") => traces.data?.get(fold(column)) ?? traces.data?.get(column) ?? [],
    annotationOf: (column) => pick(stored.data ?? {}, column),
    reread: async (column) => pick(await call("GovernanceService/GetAnnotations", { name }), column),
    async write(method, column, change, annotation) {
      const expectedVersion = annotation.authorship?.version ?? "0";
      const reply = await call(`GovernanceService/${method}`, { name, column, ...change, expectedVersion });
      stored.reload();
      onWritten(reply.revision);
      return reply.warnings ?? [];
    },
  };
}

/** By column, with the asset's own under the empty name. */
async function traceTags(asset, minRevision, signal) {
  const tagged = (asset.columns ?? []).filter((column) => column.tags);
  if (!tagged.length && !asset.tags) return new Map();
  const question = {
    action: "describe",
    resource: asset.name,
    columns: tagged.map((column) => column.name),
    columnTypes: Object.fromEntries(tagged.map((column) => [column.name, typeToClassify(column)])),
    minRevision,
  };
  const explain = (more) => call("PolicyService/Explain", { ...question, ...more }, signal);
  // A server without `auth` knows no caller and wants a principal. Tags are the same for any.
  const reply = await (hasToken() ? explain() : explain({ principal: { user: "console" } }).catch(asCaller));
  return Map.groupBy(reply.tags ?? [], (trace) => trace.column ?? "");

  function asCaller(error) {
    if (error.code !== "permission_denied") throw error;
    return explain();
  }
}

/** Classifiers also read the fields of a type that is cut short, or that only its source can spell. */
function typeToClassify({ type = "unknown", nativeType = "", nestedNames }) {
  if (nestedNames) return `unknown(${nestedNames.join(" ")})`;
  return type === "unknown" && /[<(]/.test(nativeType) ? `unknown(${nativeType})` : type;
}
