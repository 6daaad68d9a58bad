"""Comparing a proposal, in whatever format, with what there is. It blocks, and reads nothing."""

import re
import shlex
from collections.abc import Sequence

from metagate.compatibility.as_tables import as_table
from metagate.compatibility.comparison import FINDINGS
from metagate.compatibility.differences import schema_changes
from metagate.compatibility.modes import DEFAULT_MODE, Mode, read_mode
from metagate.compatibility.schemas import Parsed, parse, violations
from metagate.compatibility.tables import EMPTY, table_violations
from metagate.compatibility.verdicts import object_to
from metagate.formats.fields import suggest
from metagate.model import limits
from metagate.model.errors import InvalidArgument, Unimplemented
from metagate.model.kinds import TOPIC
from metagate.v1.model_pb2 import Asset, Column
from metagate.v1.verdict_pb2 import Baseline, ChangeVerdict, SchemaText, Violation

SQL = "sql"
FORMATS = ("avro", "json_schema", "protobuf", SQL)
MOST_CHARACTERS = 4_000_000

_MOST_REWORDED = 10
_MOST_NOTES = 10
_STAND_IN = Column(name="\x00hidden", type="string", nullable=True)
_IF_EXISTS = re.compile(r"(?<!\bnot )\bexists\b", re.IGNORECASE)


def require_sound(schema: SchemaText) -> None:
    """What can be refused without parsing it."""
    if schema.format not in FORMATS:
        problem = f'unknown format "{schema.format[:40]}"' if schema.format else "a schema needs a format"
        raise InvalidArgument(f"{problem}; {suggest(schema.format[:40], FORMATS)}")
    size = len(schema.text) + sum(map(len, schema.references.values()))
    limits.require_within("characters in a schema and its references", size, MOST_CHARACTERS)
    if not schema.text.strip():
        raise InvalidArgument("the schema is empty")


def assess(baseline: Baseline, proposal: SchemaText | Asset | None, dialect: str = "") -> ChangeVerdict:
    """All of a verdict but its consumers and its outcome. None proposes a drop.

    Raises `InvalidArgument` for a proposal that cannot be read.
    """
    mode = read_mode(baseline.mode or DEFAULT_MODE)
    verdict = ChangeVerdict(name=baseline.name, mode=mode, dropped=proposal is None)
    if proposal is None:
        return verdict
    if isinstance(proposal, SchemaText):
        require_sound(proposal)
    given = parse(proposal) if isinstance(proposal, SchemaText) and proposal.format != SQL else proposal
    earlier = _readable(verdict, baseline.versions if mode.transitive else baseline.versions[-1:])
    if baseline.versions and not earlier:
        return verdict
    shapes = [Asset(kind=TOPIC, columns=one.columns) for one in earlier] or list(baseline.shapes)
    if isinstance(given, Asset):
        _compare_shapes(verdict, mode, given, shapes)
    elif isinstance(given, SchemaText):
        _compare_statements(verdict, mode, given.text, dialect, shapes, baseline.partial)
    elif earlier:
        _note_changes(verdict, shapes[-1], Asset(columns=given.columns))
        verdict.violations.extend(violations(mode, given, earlier))
        verdict.truncated |= len(verdict.violations) >= FINDINGS
    else:
        assert isinstance(proposal, SchemaText)
        _compare_shapes(verdict, mode, as_table(proposal, given.columns, shapes), shapes)
        if baseline.partial:
            if shapes[-1].kind == TOPIC:
                # Its own format's rules count, and they need the schema's whole text.
                verdict.ClearField("violations")
            _blind(verdict)
    return verdict


def unjudged(cause: str, fix: str, version: int = 0) -> Violation:
    return Violation(cause=cause, fix=fix, version=version, unjudged=True)


def _readable(verdict: ChangeVerdict, versions: Sequence[SchemaText]) -> list[Parsed]:
    """An earlier version that cannot be read is no fault of the proposal's."""
    parsed = []
    for one in versions:
        try:
            parsed.append(parse(one))
        except InvalidArgument as error:
            cause = f"Version {one.version} cannot be read: {error}"
            object_to(verdict, unjudged(cause, "Mend or delete that version in its registry.", one.version))
    return parsed


def _compare_shapes(verdict: ChangeVerdict, mode: Mode, proposal: Asset, shapes: Sequence[Asset]) -> None:
    if shapes and not shapes[-1].columns and proposal.columns:
        _no_columns(verdict)
        return
    _note_changes(verdict, shapes[-1] if shapes else Asset(), proposal)
    if shapes:
        verdict.violations.extend(table_violations(mode, proposal, shapes))


def _compare_statements(
    verdict: ChangeVerdict, mode: Mode, text: str, dialect: str, shapes: Sequence[Asset], partial: bool
) -> None:
    current = shapes[-1] if shapes else None
    try:
        after = _applied(text, dialect, verdict.name, current)
    except Unimplemented as error:
        fix = "Check the table as it would be afterwards, written as one CREATE TABLE."
        object_to(verdict, unjudged(str(error), fix))
        return
    if after is None:
        verdict.dropped = True
        return
    _compare_shapes(verdict, mode, after, shapes)
    verdict.warnings.extend(list(dict.fromkeys(after.warnings))[:_MOST_NOTES])
    for column in after.columns:
        if EMPTY + column.name in after.properties:
            object_to(verdict, _emptied(column.name))
    if partial and current and _may_touch_hidden(verdict, mode, text, dialect, current):
        _blind(verdict)


def _may_touch_hidden(verdict: ChangeVerdict, mode: Mode, text: str, dialect: str, current: Asset) -> bool:
    """From the statements alone, so that the answer confirms no guess at a hidden column's name."""
    if _IF_EXISTS.search(text):
        return True
    if mode.transitive and any(change.kind == "added" for change in verdict.changes):
        return True
    wider = Asset()
    wider.CopyFrom(current)
    wider.columns.append(_STAND_IN)
    after = _applied(text, dialect, verdict.name, wider)
    return after is None or _STAND_IN not in after.columns


def _applied(text: str, dialect: str, name: str, current: Asset | None) -> Asset | None:
    # The SQL parser is slow to import, and most proposals need none.
    from metagate.compatibility.ddl import apply_ddl

    return apply_ddl(text, dialect, name, current)


def _note_changes(verdict: ChangeVerdict, before: Asset, after: Asset) -> None:
    """A new meaning breaks no reader's code, so it is for a review to judge."""
    verdict.changes.extend(schema_changes(before, after))
    said = {(one.name, one.type): one.comment.split() for one in before.columns if one.comment.strip()}
    reworded = [
        one.name
        for one in after.columns
        if (words := one.comment.split()) and said.get((one.name, one.type), words) != words
    ]
    for name in reworded[:_MOST_REWORDED]:
        command = shlex.join(["metagate", "definition", "propose", verdict.name, "--column", name])
        verdict.warnings.append(
            f'The description of "{name}" changes while its structure does not. '
            f"If its meaning changes, have that reviewed: `{command} --text TEXT`."
        )
    if rest := reworded[_MOST_REWORDED:]:
        verdict.warnings.append(f"So do the descriptions of {len(rest):,} more.")


def _emptied(name: str) -> Violation:
    return Violation(
        field=name,
        cause=f"{name} is replaced by a new column of the same name, so its readers lose its values.",
        fix=f"Alter {name} in place, or fill the new column with an UPDATE in the same migration.",
    )


def _no_columns(verdict: ChangeVerdict) -> None:
    cause = "Its present columns are not known, so there is nothing to compare with."
    fix = "Register its columns, or see with `metagate show` why its source gives none."
    object_to(verdict, unjudged(cause, fix))


def _blind(verdict: ChangeVerdict) -> None:
    cause = "It has columns that you may not see, and the proposal could change them."
    fix = "Propose plain ALTER statements on the columns that you see, or ask someone who sees them all."
    object_to(verdict, unjudged(cause, fix))
