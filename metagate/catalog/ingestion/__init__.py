"""Lineage events, from their acceptance into the graph."""
