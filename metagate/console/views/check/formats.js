// Telling a schema's format from its text, as `metagate check` does.

export const FORMATS = { sql: "SQL", avro: "Avro", json_schema: "JSON Schema", protobuf: "Protobuf" };

const ONLY_AVRO = ["record", "error", "enum", "fixed", "map", "int", "long", "float", "double", "bytes"];

/** What both formats could read, such as {"type": "string"}, counts as JSON Schema. */
function isAvro(schema) {
  if (typeof schema === "string" || Array.isArray(schema)) return true;
  if (!schema || typeof schema !== "object" || "$schema" in schema) return false;
  if (schema.type === "array") return [schema.items].flat().some(isAvro);
  return ONLY_AVRO.includes(schema.type) || "logicalType" in schema;
}

/** Undefined if it cannot be told. */
export function recognise(text) {
  const start = text.replace(/^(?:\s+|(?:\/\/|--).*|\/\*[^]*?\*\/)*/, "");
  if (/^[{["]/.test(start)) {
    try {
      return isAvro(JSON.parse(text)) ? "avro" : "json_schema";
    } catch {
      // The format's own reader will say what is wrong.
      return /"type"\s*:\s*"(?:record|enum|fixed)"/.test(text) ? "avro" : "json_schema";
    }
  }
  if (/^(?:syntax|edition|package|import|option|message|enum)\b/.test(start)) return "protobuf";
  if (/^(?:create|alter|drop|begin|start|use|set|comment|rename)\b/i.test(start)) return "sql";
}
