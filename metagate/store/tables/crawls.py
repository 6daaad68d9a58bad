"""How far each mount's crawl is."""
