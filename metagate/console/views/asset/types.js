// Canonical types as trees, and columns as the rows of an outline.

const TOKEN = /"(?:[^"]|"")*"|(?:\([^)]*\)|[^\s<>,"(])+|[<>,]/g;
const STEPS = new Map([["list", ["element"]], ["map", ["key", "value"]]]);

const unquote = (name) => (name.startsWith('"') ? name.slice(1, -1).replaceAll('""', '"') : name);

/** `label` is the type without what its `fields` say. A `step` is a part with no name of its own. */
function readType(tokens) {
  const family = tokens.pop();
  if (tokens.at(-1) !== "<") return { label: family, fields: [] };
  tokens.pop();
  const parts = [];
  while (tokens.length && tokens.at(-1) !== ">") {
    const step = family !== "struct";
    const name = step ? (STEPS.get(family)?.[parts.length] ?? `option ${parts.length + 1}`) : unquote(tokens.pop());
    parts.push({ name, step, ...readType(tokens) });
    if (tokens.at(-1) === ",") tokens.pop();
  }
  tokens.pop();
  if (family === "struct") return { label: family, fields: parts };
  const nested = parts.filter((part) => part.fields.length);
  const label = `${family}<${parts.map((part) => part.label).join(", ")}>`;
  // As in history, the fields of a list's elements or a map's values take no step.
  const direct = family !== "union" && nested.length === 1 && nested[0] === parts.at(-1);
  return { label, fields: direct ? nested[0].fields : nested };
}

export function treeOf(column) {
  const type = readType((column.type || "unknown").match(TOKEN)?.reverse() ?? []);
  return { name: column.name, column, ...type };
}

function holds({ name, label, column = {} }, text) {
  const said = [name, label, column.description, column.comment, ...(column.tags ?? []), ...(column.nestedNames ?? [])];
  return said.some((one) => one?.toLowerCase().includes(text));
}

/** The rows to show. What holds a match inside starts open, and `flipped` has the ids that were toggled. */
export function outline(nodes, text, allOpen, flipped, parent = "", depth = 0) {
  return nodes.flatMap((node, position) => {
    const id = `${parent}/${position}`;
    const below = (wanted) => outline(node.fields, wanted, allOpen, flipped, id, depth + 1);
    const inside = text ? below(text) : [];
    if (text && !inside.length && !holds(node, text)) return [];
    const open = (allOpen || inside.length > 0) !== flipped.has(id);
    const row = { ...node, id, depth, open };
    return open ? [row].concat(inside.length ? inside : below("")) : [row];
  });
}
