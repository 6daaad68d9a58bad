"""Keeping the inventory in line with the sources."""
