"""The words for how often data is written."""

PERIODS = {"hourly": "1h", "daily": "1d", "weekly": "7d", "monthly": "31d"}
