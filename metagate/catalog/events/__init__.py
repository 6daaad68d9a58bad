"""Telling others what has happened: the feed, its watchers and its webhooks."""
