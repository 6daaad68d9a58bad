"""Lengths of time, as people read them."""

PERIODS = {"hourly": "1h", "daily": "1d", "weekly": "7d", "monthly": "31d"}
"""The words for how often data is written."""

_UNITS = (("d", 86_400), ("h", 3_600), ("m", 60), ("s", 1))


def format_span(seconds: float) -> str:
    """In its two largest units, as the configuration spells them: `3d 4h`."""
    rest, parts = max(0, int(seconds)), list[tuple[int, str]]()
    for unit, size in _UNITS:
        count, rest = divmod(rest, size)
        if count or parts:
            parts.append((count, unit))
    return " ".join(f"{count}{unit}" for count, unit in parts[:2] if count) or "0s"
