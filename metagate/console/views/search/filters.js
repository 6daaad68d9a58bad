// A search as the URL holds it, and as the API takes it.

export const FIELDS = { mount: "Mount", kind: "Kind", owner: "Owner", domain: "Domain", tag: "Tag" };

const byField = (entry) => Object.fromEntries(Object.keys(FIELDS).map(entry));

export const searchOf = (query) => ({ q: query.get("q") ?? "", ...byField((field) => [field, query.getAll(field)]) });

export const requestOf = (search) => ({ query: search.q, ...byField((field) => [`${field}s`, search[field]]) });

export const isFiltered = (search) => Object.keys(FIELDS).some((field) => search[field].length);
