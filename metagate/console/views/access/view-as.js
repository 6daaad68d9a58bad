// Asks what a principal may do with each column of an asset.
import { call, hasToken, useLoad } from "../../lib/api.js";
import { askAgain, Choice, Form, Text, valuesOf } from "../../lib/fields.js";
import { html } from "../../lib/html.js";
import { NameInput } from "../../lib/name-input.js";
import { Card, Empty, Loaded } from "../../lib/parts.js";
import { Explanation } from "./explanation.js";
import { items, principalOf, readGroups, writeGroups } from "./principal.js";

const ACTIONS = ["select", "describe", "insert", "update", "delete", "create", "alter", "drop", "govern"];
const DIALECTS = ["trino", "spark", "duckdb", "postgres"];

/** As in `Resolve`, a type that is not whole keeps the words that may be fields in it, for classifiers to find. */
function typeOf({ type, nativeType = "", nestedNames }) {
  if (nestedNames) return `unknown(${nestedNames.join(" ")})`;
  return type === "unknown" && /[<(]/.test(nativeType) ? `unknown(${nativeType})` : type;
}

async function ask(query, signal) {
  const [resource, principal] = [query.get("name"), principalOf(query)];
  // As the caller, since a column that is hidden from the principal must show as denied.
  const found = await call("CatalogService/GetAsset", { name: resource }, signal).catch((unread) => ({ unread }));
  const columns = found.asset?.columns ?? [];
  const question = {
    principal,
    resource,
    action: query.get("action") || ACTIONS[0],
    dialect: query.get("dialect") || DIALECTS[0],
    columns: columns.map(({ name }) => name),
    columnTypes: Object.fromEntries(columns.map((column) => [column.name, typeOf(column)])),
  };
  const answer = await call("PolicyService/Explain", question, signal).catch(async (error) => {
    if (error.code !== "permission_denied") throw error;
    return { ...(await call("PolicyService/Decide", question, signal)), unexplained: true };
  });
  return { ...answer, question, columns, unread: found.unread, stale: found.origin?.stale };
}

function Answer({ of, ready }) {
  if (!ready) {
    return html`
      <${Card}><${Empty} title="See an asset as someone else does">
        Name an asset, and a user or a group, to see which columns are denied or masked, which rows are left, and why.
      <//><//>`;
  }
  if (of.error?.code === "permission_denied") {
    return html`
      <${Card}><${Empty} title="You can view only as yourself">
        Viewing as another needs the engine or administrator role. Empty the user and groups to see your own access.
      <//><//>`;
  }
  return html`<${Loaded} of=${of}>${(answer) => html`<${Explanation} ...${answer} />`}<//>`;
}

export function ViewAs({ query }) {
  const ready = query.get("name") && (query.get("user") || query.get("group") || hasToken());
  const answer = useLoad(ready ? String(query) : null, (signal) => ask(query, signal));
  const values = {
    ...valuesOf(query, "name", "user", "action", "dialect"),
    groups: writeGroups(query.getAll("group")),
    attributes: query.getAll("attribute").join(", "),
  };
  function submit({ name, user, groups, attributes, action, dialect }) {
    const principal = { user: user.trim(), group: readGroups(groups), attribute: items(attributes) };
    askAgain("access", { name: name.trim(), ...principal, action, dialect }, answer);
  }
  return html`
    <${Form} values=${values} onSubmit=${submit}>
      <${NameInput} />
      <${Choice} label="Action" name="action" options=${ACTIONS} />
      <${Choice} label="SQL dialect" name="dialect" options=${DIALECTS} />
      <hr />
      <${Text} label="User" name="user" placeholder=${hasToken() ? "yourself" : "name"} />
      <${Text} label="Groups" name="groups" placeholder="group, group" />
      <${Text} label="Attributes" name="attributes" placeholder="name=value, name=value" />
      <button class="primary">View</button>
    <//>
    <${Answer} of=${answer} ready=${ready} />`;
}
