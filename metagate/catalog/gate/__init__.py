"""The gate: judging a change of schema before it is made."""
