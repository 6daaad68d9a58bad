"""One call of `RegisterAssets`, from its request to its rows. Everything here blocks."""

from collections.abc import Collection, Mapping
from itertools import islice

from metagate.catalog.lineage.names import Names
from metagate.catalog.meaning.registered import hold_definitions
from metagate.catalog.ownership.teams import read_teams
from metagate.catalog.registration.claims import (
    MOST_ASSETS,
    MOST_DEPENDENCIES,
    UNKNOWN_END,
    Claim,
    claim_of,
    label,
)
from metagate.catalog.registration.declarations import declarations_of, declare
from metagate.catalog.registration.definitions import misfits, stored_kinds, unknown
from metagate.catalog.registration.doubts import RequireTags, about_columns, about_mounted
from metagate.catalog.registration.effects import links_of, take_effect
from metagate.catalog.registration.ends import known_kinds, names_of_ends
from metagate.catalog.registration.owners import StatedOwners
from metagate.catalog.registration.removals import Guard, Removal
from metagate.catalog.registration.rights import Rights
from metagate.catalog.requests import require_text
from metagate.catalog.trust.registered import note_registered
from metagate.model import limits
from metagate.model.errors import InvalidArgument
from metagate.model.names import parse_name
from metagate.store import registrations
from metagate.store.inventory import id_of
from metagate.store.registrations import Registered
from metagate.store.transaction import Transaction
from metagate.store.view import View
from metagate.v1.registration_pb2 import RegisterAssetsRequest, Registration

LABEL_LENGTH = 200
MOST_MESSAGES = 20


class Amendment:
    def __init__(
        self, request: RegisterAssetsRequest, names: Names, rights: Rights, uncrawled: Collection[str]
    ) -> None:
        """Checks all that needs no store. The inventory does not know what the `uncrawled` mounts hold."""
        limits.require_within("assets in one call", len(request.assets) + len(request.remove), MOST_ASSETS)
        count = sum(len(one.reads) + len(one.writes) for one in request.assets)
        limits.require_within("dependencies in one call", count, MOST_DEPENDENCIES)
        for field, text in (("deploy", request.deploy), ("release", request.release)):
            require_text(field, text, LABEL_LENGTH)
            if not text.isprintable():
                raise InvalidArgument(f"{field}: holds a character that cannot be printed")
        require_text("override_reason", request.override_reason, limits.FACT_LENGTH)
        if request.prune and not request.deploy:
            raise InvalidArgument("prune needs a deploy, whose other registrations it takes back")
        if not (request.assets or request.remove or request.prune):
            raise InvalidArgument("give an asset to register or to remove")
        self._request, self._names, self._rights, self._uncrawled = request, names, rights, uncrawled
        self._warnings: dict[str, None] = {}
        self._claims: dict[int, Claim] = {}
        for position, given in enumerate(request.assets):
            claim = claim_of(given, position, names)
            if self._claims.setdefault(id_of(claim.name), claim) is not claim:
                raise InvalidArgument(f"{label(given.asset.name)}name: is given twice")
            # Before the store is asked, so that a refusal tells nothing of what exists.
            rights.require(claim.path, *(("alter",) if claim.mounted else ("create", "alter")))
        self.owners = StatedOwners(self._claims.values())
        self._ends = names_of_ends((claim.registration for claim in self._claims.values()), names)
        # Worked out here, so that the store's lock is held for less time.
        self._links = {claim.name: links_of(claim.registration) for claim in self._claims.values()}
        self._declarations = declarations_of(request.deploy, self._claims.values())
        self.removal = Removal(request, self._claims.keys(), names, rights)

    @property
    def warnings(self) -> list[str]:
        more = len(self._warnings) - MOST_MESSAGES
        return [*list(self._warnings)[:MOST_MESSAGES], *([f"and {more:,} more warnings"] if more > 0 else [])]

    def look_for_typos(self, require_tags: RequireTags, view: View) -> None:
        """Apart from `apply`, since it needs no lock."""
        claims = self._claims.values()
        self._settle_owners(view)
        self._warnings |= dict.fromkeys(about_mounted(view, claims, self._uncrawled))
        self._warnings |= dict.fromkeys(
            about_columns(view, claims, self._ends, self._names.cases, self._rights.lens, require_tags)
        )

    def apply(self, guard: Guard, transaction: Transaction) -> None:
        deploy, release = self._request.deploy, self._request.release
        rows = list(registrations.registered(transaction, [*self._claims, *self.removal.named]))
        own = {row.asset: row for row in rows if row.deploy == deploy}
        others = {row.asset: row for row in rows if row.deploy != deploy}
        self._check_claims(own, others)
        self._check_kinds(transaction)
        self._check_owners(transaction)
        gone = self.removal.choose(transaction, own)
        written, changed, ended = [], [], list(gone)
        for number, claim in self._claims.items():
            old, data = own.get(number), claim.registration.SerializeToString(deterministic=True)
            author = old.author if old else self._rights.author
            row = Registered(deploy, number, claim.name, claim.registration.asset.kind, author, release, data)
            if row != old:
                written.append(row)
            if not old or old.data != data:
                changed.append(claim)
                ended += [old] if old else []
        registrations.put_registered(transaction, deploy, written, [row.asset for row in gone])
        before = {row.name: Registration.FromString(row.data) for row in ended}
        declare(transaction, self._names, deploy, self._declarations, changed, before)
        take_effect(transaction, self._names, deploy, changed, self._links, before)
        claims = list(self._claims.values())
        note_registered(transaction, changed, claims, before)
        held = hold_definitions(transaction, claims, self._rights.author)
        self.removal.protect_consumers(transaction, guard)
        self._warnings = dict.fromkeys([*held, *self.removal.warnings]) | self._warnings
        transaction.logged |= bool(written or gone)

    def _check_claims(self, own: Mapping[int, Registered], others: Mapping[int, Registered]) -> None:
        for number, claim in self._claims.items():
            kind, other = claim.registration.asset.kind, others.get(number)
            if number in own:
                self._rights.require(claim.path, *(("alter",) if claim.mounted else ("create", "alter")))
                self._rights.require_holding(own[number], claim.path)
            elif claim.mounted or other:
                self._rights.require(
                    claim.path, "alter", why=", which another deploy has registered" * bool(other)
                )
            else:
                self._rights.require(claim.path, "create")
            if other and other.kind != kind and not claim.mounted:
                raise InvalidArgument(
                    f'{label(claim.name)}kind: the deploy "{other.deploy}" has registered it as {other.kind}'
                )

    def _settle_owners(self, view: View) -> None:
        if self.owners.settle(read_teams(view)):
            self._declarations = declarations_of(self._request.deploy, self._claims.values())

    def _check_owners(self, transaction: Transaction) -> None:
        # Again under the lock, or a reorganisation could miss what is being registered.
        self._settle_owners(transaction)
        if problems := list(islice(self.owners.problems(), MOST_MESSAGES)):
            raise InvalidArgument("\n".join(problems))
        self._warnings |= dict.fromkeys(self.owners.warnings())

    def _check_kinds(self, view: View) -> None:
        kinds, ends, problems = stored_kinds(view), self._kinds_of_ends(view), []
        for claim in self._claims.values():
            name = claim.registration.asset.kind
            if name in kinds:
                problems += [
                    label(claim.name) + one for one in misfits(claim.registration, kinds[name], ends)
                ]
            else:
                problems.append(f"{label(claim.name)}kind: {unknown('kind', name, kinds)}")
            if len(problems) >= MOST_MESSAGES:
                break
        if problems:
            raise InvalidArgument("\n".join(problems[:MOST_MESSAGES]))

    def _kinds_of_ends(self, view: View) -> dict[tuple[str, str], str]:
        known = known_kinds(view, self._ends.values(), self._rights)
        known |= {claim.name: claim.registration.asset.kind for claim in self._claims.values()}
        for (namespace, _), name in self._ends.items():
            if namespace or known.get(name) or (top := parse_name(name)[0]) in self._uncrawled:
                continue
            if name not in known or top not in (self._names.jobs, self._names.external):
                self._warnings[UNKNOWN_END.format(name)] = None
        return {key: known[name] for key, name in self._ends.items() if known.get(name)}
