"""Whether a new schema can stand beside the old ones. Nothing here reads a store or a source."""
