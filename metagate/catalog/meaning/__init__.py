"""What assets and columns mean: definitions, their versions and their reviews."""
