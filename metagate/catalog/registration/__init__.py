"""The assets and the kinds that deploys register."""
