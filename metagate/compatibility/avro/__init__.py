"""Avro schemas, judged by the rules of schema resolution."""
