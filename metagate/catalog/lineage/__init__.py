"""The graph: naming its nodes, recording statements in it, and walking it."""
