"""Checking changes while Metagate is down: the snapshot before, and the reconciliation after."""
