"""A verdict in words: for a terminal, for a pull request, and for another protocol's error."""

from collections.abc import Callable, Iterator, Sequence

from metagate.compatibility.quoting import clipped, code, prose, visible
from metagate.compatibility.verdicts import (
    COMPATIBLE,
    CONSUMERS,
    OVERRIDDEN,
    REJECTED,
    UNJUDGED,
    field_of,
    sentence,
)
from metagate.v1.verdict_pb2 import ChangeVerdict, Consumer, Violation

ERROR_BYTES = 1_800
MARKDOWN_BYTES = 60_000
"""A comment on a pull request at GitHub holds 65,536 characters."""

_TITLES = {
    COMPATIBLE: "Compatible",
    REJECTED: "Rejected",
    OVERRIDDEN: "Overridden",
    UNJUDGED: "Could not check",
}
_PROMISES = {
    "none": "nothing is refused",
    "backward": "the new schema must read old data",
    "forward": "old readers must read new data",
    "full": "the new schema must read old data, and old readers new data",
}
_RULES = {"backward": "Not backward compatible", "forward": "Not forward compatible", CONSUMERS: "In use"}
_NO_DIFF = "No column is added, removed or given another type."
_CUT_SHORT = "A limit was reached, so more may be affected than is listed."
_WAYS_OUT = {
    REJECTED: "If the break is agreed with the owners, check again with {}. Overrides are audited.",
    UNJUDGED: "If you know that it is safe, check again with {}. Overrides are audited.",
}
_OVERRIDE = '--override "REASON"'
_PIECE_BYTES = 1_000
_MOST_FIELDS = 10


def as_text(verdict: ChangeVerdict) -> str:
    """Nothing is left out. It has no control character but the ends of its lines."""
    lines = [f"{_title(verdict)}: {_subject(verdict)} {verdict.name}"]
    lines.append(f"Mode {verdict.mode}: {_promise(verdict)}.")
    if diff := list(_diff(verdict)):
        lines += ["", "Changes", *(f"  {line}" for line in diff)]
    elif verdict.outcome != UNJUDGED:
        lines += ["", _NO_DIFF]
    if verdict.violations:
        lines += ["", "Problems"]
    for field, problem in _by_field(verdict.violations).items():
        lines.append(f"  {field or _whole(verdict)}")
        lines += [f"    {_grounds(one)}: {sentence(one.cause)}" for one in problem]
        lines += [f"    Fix: {fix}" for fix in _fixes(problem)]
    if verdict.consumers:
        lines += ["", f"Consumers ({len(verdict.consumers):,})"]
    for owner, owned in _by_owner(verdict.consumers).items():
        lines.append(f"  {owner or 'no owner'}")
        lines += [f"    {_use(one, str)}" for one in owned]
    if warnings := _warnings(verdict):
        lines += ["", *(f"Note: {warning}" for warning in warnings)]
    if way_out := _WAYS_OUT.get(verdict.outcome):
        lines += ["", way_out.format(_OVERRIDE)]
    return "\n".join(map(visible, lines))


def as_markdown(verdict: ChangeVerdict) -> str:
    """Long lists are cut to fit a comment. No name becomes markup, a link or a mention."""
    for most in (200, 50, 10, 2):
        if len((text := "\n".join(_markdown(verdict, most))).encode()) <= MARKDOWN_BYTES:
            break
    return text


def as_error(verdict: ChangeVerdict) -> str:
    """One line. However long the names are, the first problem's field and fix are there, and the mode."""
    for problems, consumers, room in ((5, 30, 400), (2, 20, 400), (1, 12, 400), (1, 5, 300), (1, 1, 200)):
        if len((text := _error(verdict, problems, consumers, room)).encode()) <= ERROR_BYTES:
            break
    return clipped(text, ERROR_BYTES)


def _markdown(verdict: ChangeVerdict, most: int) -> Iterator[str]:
    def name(text: str) -> str:
        return code(clipped(text, _PIECE_BYTES))

    def words(text: str, field: str = "") -> str:
        return prose(clipped(sentence(text), _PIECE_BYTES), field)

    yield from (f"### {_title(verdict)}: {_subject(verdict)} {name(verdict.name)}", "")
    yield f"Mode {code(verdict.mode)}: {_promise(verdict)}."
    if diff := list(_diff(verdict)):
        # Each line starts with a sign, so none can close the fence.
        yield from ("", "```diff", *(clipped(visible(line), _PIECE_BYTES) for line in diff[:most]))
        yield from (*_rest("# and {} more lines", diff, most), "```")
    elif verdict.outcome != UNJUDGED:
        yield from ("", _NO_DIFF)
    if verdict.violations:
        yield from ("", "#### Problems", "")
    for field, problem in _by_field(verdict.violations[:most]).items():
        yield f"- {name(field) if field else _whole(verdict)}"
        yield from (f"  - {_grounds(one)}: {words(one.cause, field)}" for one in problem)
        yield from (f"  - **Fix:** {words(fix, field)}" for fix in _fixes(problem))
    yield from _rest("- and {} more", verdict.violations, most)
    if verdict.consumers:
        yield from ("", f"#### Consumers ({len(verdict.consumers):,})", "")
    for owner, owned in _by_owner(verdict.consumers[:most]).items():
        yield f"- {name(owner) if owner else 'no owner'}"
        yield from (f"  - {_use(one, name)}" for one in owned)
    yield from _rest("- and {} more", verdict.consumers, most)
    warnings = _warnings(verdict)
    for warning in [*warnings[:most], *_rest("There are {} more notes.", warnings, most)]:
        yield from ("", f"> **Note:** {words(warning)}")
    if way_out := _WAYS_OUT.get(verdict.outcome):
        yield from ("", way_out.format(code(_OVERRIDE)))


def _error(verdict: ChangeVerdict, problems: int, consumers: int, room: int) -> str:
    def piece(text: str) -> str:
        return clipped(visible(text), room)

    did = {REJECTED: "rejected", UNJUDGED: "could not check"}.get(verdict.outcome, "accepted")
    parts = [f"Metagate {did} the {_subject(verdict)} {piece(verdict.name)} in mode {verdict.mode}."]
    fields = list(_by_field(verdict.violations).items())
    for field, problem in fields[:problems]:
        parts.append(f'Field "{piece(field)}":' if field else f"{_whole(verdict).capitalize()}:")
        parts += [sentence(piece(one.cause)) for one in problem[:problems]]
        parts += [f"Fix: {piece(fix)}" for fix in _fixes(problem[:problems])]
    parts += _rest(f"There are problems with {'at least ' * verdict.truncated}{{}} more.", fields, problems)
    if verdict.consumers:
        named = [piece(f"{one.name} ({one.owner or 'no owner'})") for one in verdict.consumers[:consumers]]
        parts.append(
            f"Consumers: {', '.join([*named, *_rest('and {} more', verdict.consumers, consumers)])}."
        )
    return " ".join([*parts, *([_CUT_SHORT] if verdict.truncated else [])])


def _title(verdict: ChangeVerdict) -> str:
    return _TITLES.get(verdict.outcome, _TITLES[UNJUDGED])


def _subject(verdict: ChangeVerdict) -> str:
    return "drop of" if verdict.dropped else "change to"


def _whole(verdict: ChangeVerdict) -> str:
    return "all fields" if verdict.dropped else "the whole schema"


def _promise(verdict: ChangeVerdict) -> str:
    plain, _, transitive = verdict.mode.partition("_")
    return _PROMISES.get(plain, "see the server's manual") + (", for every version" if transitive else "")


def _by_field(violations: Sequence[Violation]) -> dict[str, list[Violation]]:
    groups: dict[str, list[Violation]] = {}
    for violation in violations:
        groups.setdefault(violation.field, []).append(violation)
    return groups


def _fixes(violations: Sequence[Violation]) -> list[str]:
    return list(dict.fromkeys(sentence(violation.fix) for violation in violations))


def _grounds(violation: Violation) -> str:
    rule = _RULES.get(violation.rule, "Refused")
    version = f" with version {violation.version}" if violation.version else ""
    return ("Not judged" if violation.unjudged else rule) + version


def _diff(verdict: ChangeVerdict) -> Iterator[str]:
    if verdict.dropped:
        yield f"- {verdict.name}, with all its fields"
    for change in verdict.changes:
        labels = {"moved": f"{field_of(change)} at position", "partitioning_changed": "partitioned by"}
        label = labels.get(change.kind, field_of(change))
        if change.kind != "added":
            yield f"- {label} {change.before or ('' if change.column else 'nothing')}".rstrip()
        if change.kind != "removed":
            yield f"+ {label} {change.after or ('' if change.column else 'nothing')}".rstrip()


def _by_owner(consumers: Sequence[Consumer]) -> dict[str, list[Consumer]]:
    """It is the owners who have to be asked. Those with none come last."""
    groups: dict[str, list[Consumer]] = {}
    for consumer in sorted(consumers, key=lambda one: (not one.owner, one.owner)):
        groups.setdefault(consumer.owner, []).append(consumer)
    return groups


def _use(consumer: Consumer, name: Callable[[str], str]) -> str:
    kind = consumer.kind if consumer.kind.isascii() and consumer.kind.isalpha() else name(consumer.kind)
    facts = [*([kind] if consumer.kind else []), *(["owner inherited"] if consumer.inherited_from else [])]
    text = name(consumer.name) + (f" ({', '.join(facts)})" if facts else "")
    if not consumer.fields:
        return text
    fields = [
        *map(name, consumer.fields[:_MOST_FIELDS]),
        *_rest("and {} more", consumer.fields, _MOST_FIELDS),
    ]
    if consumer.assumed:
        return f"{text} may read {', '.join(fields)}: it has no column lineage"
    return f"{text} reads {', '.join(fields)}"


def _warnings(verdict: ChangeVerdict) -> list[str]:
    return [*map(sentence, verdict.warnings), *([_CUT_SHORT] if verdict.truncated else [])]


def _rest(template: str, items: Sequence[object], most: int) -> list[str]:
    return [template.format(f"{len(items) - most:,}")] if len(items) > most else []
