"""Past times, as people type them. Without a zone they are UTC, as printed times are."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta

EXAMPLES = '30m, 7d, "2 weeks ago", "last tuesday", "yesterday 14:00", 2030-01-31 or 2030-01-31T08:00+01:00'

_UNITS = {
    spelling: timedelta(seconds=seconds)
    for spellings, seconds in {
        "ms": 0.001,
        "s sec secs second seconds": 1,
        "m min mins minute minutes": 60,
        "h hr hrs hour hours": 3600,
        "d day days": 86400,
        "w week weeks": 7 * 86400,
        "month months": 30 * 86400,
        "y year years": 365 * 86400,
    }.items()
    for spelling in spellings.split()
}
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_SPAN = re.compile(r"([0-9]{1,15}(?:\.[0-9]+)?|an? |last ) ?([a-z]+) ?")
_CLOCK = re.compile(
    r"(.*?)(?:(?:^| )at |^| )([0-9]{1,2}(?::[0-9]{2}){0,2} ?[ap]m|[0-9]{1,2}(?::[0-9]{2}){1,2})"
)
# No form has the day and the month as bare numbers before the year, since 01/02/2030 has two readings.
_DATES = ("%Y-%m-%d", "%Y/%m/%d", "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y")
_CLOCKS = ("%H:%M", "%H:%M:%S", "%I%p", "%I:%M%p", "%I:%M:%S%p")


def parse_moment(text: str, now: datetime) -> datetime:
    """A day alone stands for its start. Raises `ValueError` or `OverflowError`."""
    words = " ".join(text.lower().split()).removesuffix(" utc")
    if words == "now":
        return now
    with suppress(ValueError):
        moment = datetime.fromisoformat(words.upper())
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    span = words.removesuffix(" ago")
    if span and not _SPAN.sub("", span) and all(unit in _UNITS for _, unit in _SPAN.findall(span)):
        parts = (_UNITS[unit] * (float(n) if n[0].isdigit() else 1) for n, unit in _SPAN.findall(span))
        return now - sum(parts, timedelta())
    words, clock = words.replace(",", ""), time()
    if found := _CLOCK.fullmatch(words):
        words, clock = found[1] or "today", _in_any(_CLOCKS, found[2].replace(" ", "")).time()
    return datetime.combine(_day(words, now.date()), clock, UTC)


def _day(words: str, today: date) -> date:
    if words in ("today", "yesterday"):
        return today - timedelta(days=words == "yesterday")
    word = words.removeprefix("last ")
    for number, weekday in enumerate(_WEEKDAYS):
        if len(word) >= 3 and weekday.startswith(word):
            return today - timedelta(days=(today.weekday() - number) % 7 or 7)
    return _in_any(_DATES, re.sub(r"(?<=[0-9])(st|nd|rd|th)\b", "", words)).date()


def _in_any(forms: tuple[str, ...], text: str) -> datetime:
    for form in forms:
        with suppress(ValueError):
            return datetime.strptime(text, form).replace(tzinfo=UTC)
    raise ValueError(text)
