"""Searches and walks of the graph, which take far longer than a decision and must not delay one."""
