"""Telling others what has happened: the feed, its watchers and its webhooks.

A new type of event needs its name in `records.TYPES`, a maker in `from_writes.records_of` (for what a call or
a job writes to the log), and a branch in `Audience.shown`, without which only administrators see it.
"""
