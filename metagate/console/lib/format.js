// Values of the API, as people read them.

export const count = (number) => Number(number ?? 0).toLocaleString("en");

export const plural = (number, noun) => `${count(number)} ${noun}${Number(number) === 1 ? "" : "s"}`;

const UNITS = [["day", 86400], ["hour", 3600], ["minute", 60], ["second", 1]];

/** Takes seconds, or a duration such as "90s". */
export function duration(value) {
  const seconds = Math.max(0, parseFloat(value));
  const [unit, size] = UNITS.find(([, size]) => seconds >= size) ?? UNITS.at(-1);
  return plural(Math.floor(seconds / size), unit);
}

export function ago(time) {
  const seconds = (Date.now() - Date.parse(time)) / 1000;
  return seconds < 5 ? "just now" : `${duration(seconds)} ago`;
}

export const isContainer = ({ kind }) => kind === "catalog" || kind === "namespace";

/** A name's segments as they are written, with their quotes. */
export const segments = (name) => name.match(/"(?:[^"]|"")*"|[^.]+/g) ?? [];

export function lastSegment(name) {
  const last = segments(name).at(-1) ?? "";
  return last.startsWith('"') ? last.slice(1, -1).replaceAll('""', '"') : last;
}
