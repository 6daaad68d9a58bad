// The impact list as a file in which a spreadsheet finds nothing to run or to convert.
import { whyAssumed } from "./graph.js";

// Where the list separator is not a comma, a cell can also start after a semicolon, a tab or a line break.
const FORMULA = /(^|[;\t\r\n])(?=[\s"]*[=+\-@＝＋－＠])/g;
const MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*";
// What would turn into a number, a date, a truth value or an error, as 007, 1e5 and mar1 do.
const VALUE = new RegExp(`^\\s*([\\p{Sc}(.,]*\\d|#|(true|false)\\s*$|${MONTH}[ /-]?\\d)`, "iu");
// Without it Excel does not read UTF-8.
const BYTE_ORDER_MARK = "\ufeff";

const FIELDS = {
  name: (node) => node.name,
  kind: (node) => node.kind,
  owner: (node) => node.owner,
  owner_inherited_from: (node) => node.inheritedFrom,
  direction: (node) => (node.step < 0 ? "upstream" : "downstream"),
  columns: (node) => node.columns.join(", "),
  assumed: (node) => (node.assumed ? "yes" : "no"),
  note: (node) => (node.assumed ? whyAssumed(node) : node.note),
  path: (node) => node.path.join(" > "),
};

function cell(text = "") {
  const inert = text.replace(FORMULA, "$1'");
  return `"${VALUE.test(inert) ? "'" : ""}${inert.replaceAll('"', '""')}"`;
}

export function toCsv(nodes) {
  const rows = [Object.keys(FIELDS), ...nodes.map((node) => Object.values(FIELDS).map((read) => read(node)))];
  return BYTE_ORDER_MARK + rows.map((row) => `${row.map(cell).join(",")}\r\n`).join("");
}

/** The file is named by `words`, without the empty ones. */
export function download(nodes, words) {
  const name = words.filter(Boolean).map((word) => word.replace(/[^\p{L}\p{N}._]+/gu, "_").slice(0, 60));
  const href = URL.createObjectURL(new Blob([toCsv(nodes)], { type: "text/csv;charset=utf-8" }));
  Object.assign(document.createElement("a"), { href, download: `${name.join("-")}.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
