"""Which asset a subject describes: `topics.orders` for orders-value and orders-key, or `subjects.NAME`."""

from metagate.catalog.lineage.names import Names
from metagate.catalog.registry.faults import Code, Invalid
from metagate.model.names import Path

VALUE, KEY = "-value", "-key"
LATEST = -1
"""As a version."""
LARGEST = 2**31 - 1
"""Of an id or a version. A message has four bytes for an id."""
SUBJECT_LENGTH = 500

_DEFAULT_CONTEXT = ":.:"


def read_subject(text: str) -> str:
    subject = text.removeprefix(_DEFAULT_CONTEXT)
    if subject.startswith((":.", ":*:")):
        raise Invalid(Code.BAD_SUBJECT, "this registry has only the default context; leave out :.NAME:")
    if not is_subject(subject):
        raise Invalid(
            Code.BAD_SUBJECT, f"a subject has 1 to {SUBJECT_LENGTH} characters, all of which can be printed"
        )
    return subject


def is_subject(text: str) -> bool:
    return 0 < len(text) <= SUBJECT_LENGTH and text.isprintable() and text not in (".", "..")


def topic_of(subject: str) -> str:
    """Empty for a subject that is named after none."""
    return next((subject.removesuffix(end) for end in (VALUE, KEY) if subject.endswith(end)), "")


def path_of(names: Names, subject: str) -> Path:
    return (names.topics, topic) if (topic := topic_of(subject)) else (names.subjects, subject)


def family_of(subject: str) -> tuple[str, ...]:
    """The subjects that can describe the same asset. The first gives its columns."""
    return (topic + VALUE, topic + KEY) if (topic := topic_of(subject)) else (subject,)
