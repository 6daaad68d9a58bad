// The mounts and their health, kept up to date for the tree and the home page.
import { useEffect, useRef } from "preact/hooks";
import { useCall } from "../../lib/api.js";
import { useFirstCheck } from "../../lib/first-check.js";

const REFRESH_MILLISECONDS = 15_000;
const HEALTH = { healthy: ["good", "Healthy"], unhealthy: ["bad", "Down"] };

/** Gives a mount's tone and label. */
export const healthOf = (mount) => HEALTH[mount.health] ?? ["", "Not read yet"];

/** `byName` keeps the last answer when a later call fails; `error` then says why. */
export function useMounts() {
  const { data, error, reload } = useCall("CatalogService/ListMounts");
  useFirstCheck({ data, reload });
  const byName = useRef(null);
  if (data) byName.current = new Map(data.mounts?.map((mount) => [mount.name, mount]));
  useEffect(() => {
    const timer = setInterval(() => document.hidden || reload(), REFRESH_MILLISECONDS);
    return () => clearInterval(timer);
  }, []);
  return { byName: byName.current ?? new Map(), settled: Boolean(data ?? error), error, reload };
}
