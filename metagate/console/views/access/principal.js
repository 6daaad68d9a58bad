// A principal, between the form, the URL and the API.
import { ApiError } from "../../lib/api.js";

/** A comma within quotes or brackets does not divide. */
export function items(text) {
  const found = text.match(/(?:"(?:[^"\\]|\\.)*"|\[[^\]]*\]|[^,])+/g) ?? [];
  return found.map((item) => item.trim()).filter(Boolean);
}

function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

export const readGroups = (text) => items(text).map((item) => (item.startsWith('"') ? parsed(item) : item));

export const writeGroups = (groups) =>
  groups.map((group) => (/[,"[]/.test(group) ? JSON.stringify(group) : group)).join(", ");

/** As on the command line, a value is JSON, or else text. */
function readAttribute(item) {
  const [, name, text] = item.match(/^([^=]+?)\s*=\s*(.*)$/s) ?? [];
  if (!name) throw new ApiError("invalid_argument", `Cannot read the attribute ${item}; write it as NAME=VALUE.`);
  const value = parsed(text);
  if (text.startsWith("[") && !Array.isArray(value)) {
    throw new ApiError("invalid_argument", `${name} is not a JSON list; write it like ${name}=["a", "b"].`);
  }
  return [name, value];
}

/** Undefined stands for the caller. */
export function principalOf(query) {
  const [user, groups] = [query.get("user") ?? "", query.getAll("group")];
  const attributes = query.getAll("attribute").map(readAttribute);
  if (user || groups.length) return { user, groups, attributes: Object.fromEntries(attributes) };
  if (attributes.length) throw new ApiError("invalid_argument", "Attributes need a user or a group.");
}

export const spelled = ({ user, groups = [] } = {}) =>
  [user && `user:${user}`, ...groups.map((group) => `group:${group}`)].filter(Boolean).join(", ");
