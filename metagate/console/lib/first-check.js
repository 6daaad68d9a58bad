// A mount has no health until the worker that answers has called its source, which a crawl does not do.
import { useEffect } from "preact/hooks";
import { call } from "./api.js";

let checked;

/** `mounts` is a load of `ListMounts`. If it has any of unknown health, the sources are tried, once a page. */
export function useFirstCheck(mounts) {
  const unknown = Boolean(mounts.data?.mounts?.some(({ health }) => health === "unknown"));
  useEffect(() => {
    if (!unknown) return;
    // Whatever comes of it, the listing tells.
    checked ??= Promise.allSettled([call("CatalogService/ListMounts", { check: true })]);
    checked.then(() => mounts.reload());
  }, [unknown]);
}
