"""How far each asset can be trusted, and how healthy the catalog itself is."""
