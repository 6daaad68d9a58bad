"""What registering and taking back do to the inventory and the graph. Everything here blocks."""

from collections.abc import Mapping, Sequence

from metagate.catalog.inventory.sightings import REGISTRATION, put_sightings
from metagate.catalog.lineage.names import Names
from metagate.catalog.lineage.recording import record, time_after
from metagate.catalog.registration.claims import Claim
from metagate.catalog.registration.definitions import dependencies
from metagate.catalog.registration.ends import ref_of
from metagate.lineage.statements import OWN, Flow, Link, Ref, Statement
from metagate.store.transaction import Transaction
from metagate.v1.model_pb2 import Asset
from metagate.v1.registration_pb2 import Registration

ADDING = f"{REGISTRATION} under a mount by"
DEPLOY = "metagate.deploy"
"""The property by which an asset under no mount names its deploy."""


def take_effect(
    transaction: Transaction,
    names: Names,
    deploy: str,
    claims: Sequence[Claim],
    links: Mapping[str, tuple[Link, ...]],
    ended: Mapping[str, Registration],
) -> None:
    """By name: `links` has those of the claims, and `ended` what these replace and what is taken back."""
    nothing: dict[str, Asset | None] = dict.fromkeys(ended)
    # Both witnesses are written, since a mount may have come or gone since the last time.
    for witness, mounted in ((REGISTRATION, False), (ADDING, True)):
        said = {claim.name: _sighting(claim, deploy) for claim in claims if claim.mounted == mounted}
        put_sightings(transaction, f"{witness} {deploy}", nothing | said)
    stated: dict[str, tuple[Link, ...]] = {name: () for name, old in ended.items() if old.reads or old.writes}
    stated |= {claim.name: links[claim.name] for claim in claims if links[claim.name]}
    if stated:
        record(transaction, names, _statements(transaction, deploy, stated))


def _sighting(claim: Claim, deploy: str) -> Asset:
    asset = Asset(properties={} if claim.mounted else {DEPLOY: deploy})
    asset.MergeFrom(claim.registration.asset)
    return asset


def _statements(transaction: Transaction, deploy: str, links: dict[str, tuple[Link, ...]]) -> list[Statement]:
    reporters = {f"{REGISTRATION} {deploy}\t{name}": some for name, some in links.items()}
    now = time_after(transaction, reporters)
    return [Statement(reporter, now, links=some) for reporter, some in reporters.items()]


def links_of(registration: Registration) -> tuple[Link, ...]:
    own = Ref(OWN, registration.asset.name)
    links: dict[tuple[Ref, Ref], Link] = {}
    for direction, _, one in dependencies(registration):
        flows = [Flow(flow.source, flow.target, flow.how) for flow in one.flows]  # type: ignore[arg-type]
        if direction == "reads":
            ends, placed = (ref_of(one), own), {flow.source for flow in flows}
            flows += [Flow(column, "", "indirect") for column in one.columns if column not in placed]
        else:
            ends, placed = (own, ref_of(one)), {flow.target for flow in flows}
            flows += [Flow("", column, "indirect") for column in one.columns if column not in placed]
        if earlier := links.get(ends):
            if bool(flows) != bool(earlier.flows):
                # One of the two may use any column, which must not cost the other its flows.
                flows.append(Flow("", "", "indirect"))
            flows = list(dict.fromkeys([*(earlier.flows or ()), *flows]))
        links[ends] = Link(*ends, tuple(flows) or None, one.note)
    return tuple(links.values())
