"""Finding assets: the index, its upkeep, and the usage that ranks it."""
