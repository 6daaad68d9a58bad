"""Telling others what has happened: the feed, its watchers and its webhooks.

A new type of event needs its name in `records.NOTICE_TYPES`, and a write that calls `notices.announce`.
"""
