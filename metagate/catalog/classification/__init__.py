"""Tags that nobody placed: those that follow lineage, and those from samples."""
