"""A subject's compatibility, its mode and its owner, and those of the whole registry."""

from metagate.catalog.caller import Role
from metagate.catalog.gate.modes import mode_of, set_mode
from metagate.catalog.lineage.names import Names
from metagate.catalog.registry.faults import Absent, Code, Invalid, Refused, no_subject
from metagate.catalog.registry.membership import claim, holder_of, read_team, require_member
from metagate.catalog.registry.naming import family_of, path_of
from metagate.catalog.registry.owning import hand_over
from metagate.catalog.registry.schemas import live
from metagate.catalog.registry.topics import ADMINISTRATORS
from metagate.catalog.registry.visit import Visit
from metagate.compatibility.modes import Mode, read_mode
from metagate.model.errors import InvalidArgument, PermissionDenied
from metagate.store import registry
from metagate.store.registry import SubjectRow
from metagate.store.transaction import Transaction
from metagate.store.view import View

READWRITE, READONLY, READONLY_OVERRIDE, IMPORT = ACCESS = (
    "READWRITE",
    "READONLY",
    "READONLY_OVERRIDE",
    "IMPORT",
)
"""Confluent calls these modes. Here a mode is the gate's."""
EVERY = ""
"""In place of a subject, for the whole registry."""


def compatibility_of(view: View, names: Names, subject: str) -> Mode:
    if subject == EVERY:
        return mode_of(view, (names.topics,))
    row = registry.subject(view, subject)
    return Mode(row.compatibility) if row and row.compatibility else mode_of(view, path_of(names, subject))


def access_of(view: View, subject: str) -> str:
    own, general = ((row.mode if (row := registry.subject(view, one)) else "") for one in (subject, EVERY))
    return general if general == READONLY_OVERRIDE else own or general or READWRITE


def require_writable(view: View, subject: str) -> None:
    if access_of(view, subject) in (READONLY, READONLY_OVERRIDE):
        what = f"Subject {subject}" if subject else "The registry"
        raise Refused(Code.NOT_PERMITTED, f"{what} is in read-only mode; PUT READWRITE to its /mode")


def read_level(text: str) -> Mode:
    try:
        return read_mode(text)
    except InvalidArgument as error:
        raise Invalid(Code.BAD_COMPATIBILITY, f"Invalid compatibility level: {error}") from None


def get_compatibility(visit: Visit, subject: str, view: View, *, inherited: bool) -> Mode:
    """Blocks, as all below do."""
    if subject == EVERY:
        return compatibility_of(view, visit.names, EVERY)
    row = _shown(view, visit, subject)
    if not (inherited or (row and row.compatibility)):
        raise Absent(
            Code.NO_OWN_COMPATIBILITY,
            f"Subject '{subject}' does not have subject-level compatibility configured",
        )
    # Whether or not a hidden subject exists, it has the registry's.
    return compatibility_of(view, visit.names, subject if visit.sees(view, subject) else EVERY)


def set_compatibility(visit: Visit, subject: str, mode: Mode | None, transaction: Transaction) -> Mode:
    """None takes the setting away. Gives the mode that was in force."""
    before = compatibility_of(transaction, visit.names, subject)
    if subject == EVERY:
        for root in (visit.names.topics, visit.names.subjects):
            visit.authority.require((root,))
            set_mode(transaction, (root,), mode)
    else:
        row = _row_to_change(transaction, visit, subject)
        if not (mode or row.compatibility):
            raise no_subject(subject)
        _save(transaction, row._replace(compatibility=mode.value if mode else ""))
    require_writable(transaction, subject)
    return before


def get_access(visit: Visit, subject: str, view: View, *, inherited: bool) -> str:
    row = _shown(view, visit, subject) if subject else None
    if subject and not (inherited or (row and row.mode)):
        raise Absent(Code.NO_OWN_MODE, f"Subject '{subject}' does not have subject-level mode configured")
    return access_of(view, subject if row else EVERY)


def set_access(
    visit: Visit, subject: str, access: str | None, transaction: Transaction, *, force: bool = False
) -> str:
    """None takes the setting away. Gives the one that was in force."""
    if access is not None and access not in ACCESS:
        raise Invalid(Code.BAD_MODE, f"Invalid mode; expected one of: {', '.join(ACCESS)}")
    if (subject == EVERY or access == IMPORT) and visit.identity.role is not Role.ADMINISTRATOR:
        raise PermissionDenied("only an administrator may set the whole registry's mode, or IMPORT")
    before = access_of(transaction, subject)
    row = _row_to_change(transaction, visit, subject) if subject else SubjectRow(EVERY, "")
    if subject and not (access or row.mode):
        raise no_subject(subject)
    if access == IMPORT and before != IMPORT and not force:
        find = registry.versions_of if subject else registry.versions_under
        if live(find(transaction, subject)):
            raise Refused(Code.NOT_PERMITTED, "Cannot import since found existing subjects; add ?force=true")
    _save(transaction, row._replace(mode=access or ""))
    return before


def get_owner(visit: Visit, subject: str, view: View) -> str:
    visit.versions(view, subject, deleted=True)
    return holder_of(view, subject)


def set_owner(visit: Visit, subject: str, team: str, transaction: Transaction) -> str:
    """By its team, or by an administrator."""
    holder = get_owner(visit, subject, transaction)
    visit.require(transaction, subject, "alter")
    if visit.identity.role is not Role.ADMINISTRATOR:
        require_member(transaction, visit, subject, holder)
    rows = [row for one in family_of(subject) if (row := registry.subject(transaction, one))]
    hand_over(transaction, rows, owner := read_team(transaction, team))
    return owner


def _shown(view: View, visit: Visit, subject: str) -> SubjectRow | None:
    return registry.subject(view, subject) if visit.opens(view, subject) else None


def _row_to_change(view: View, visit: Visit, subject: str) -> SubjectRow:
    """Before the first registration, the row's owner is only whoever has configured it."""
    row = registry.subject(view, subject)
    if row and registry.versions_of(view, subject):
        visit.require(view, subject, "alter")
        require_member(view, visit, subject, holder_of(view, subject))
        return row
    visit.require(view, subject, "create", "alter")
    if visit.identity.role is Role.ADMINISTRATOR and not holder_of(view, subject):
        return (row or SubjectRow(subject, visit.asset(subject)))._replace(owner=ADMINISTRATORS)
    owner = claim(view, visit, subject)
    if row and row.owner == ADMINISTRATORS:
        require_member(view, visit, subject, row.owner)
    return row if row and row.owner == owner else SubjectRow(subject, visit.asset(subject), owner)


def _save(transaction: Transaction, row: SubjectRow) -> None:
    if row.compatibility or row.mode or registry.versions_of(transaction, row.name):
        registry.put_subject(transaction, row)
    else:
        registry.delete_subject(transaction, row.name)
    transaction.logged = True
