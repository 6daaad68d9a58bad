"""Writes docs/reference from the source. `make generate` runs it."""
