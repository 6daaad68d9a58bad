"""The events that are accepted and not yet in the graph."""
