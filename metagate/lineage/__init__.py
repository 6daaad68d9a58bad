"""Reading lineage from events, dbt and SQL into statements. It calls no source and no store."""
