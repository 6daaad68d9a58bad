"""The definitions that a deploy registers."""

from collections.abc import Sequence

from metagate.catalog.meaning.proposing import Proposals, in_state
from metagate.catalog.meaning.texts import tidy
from metagate.catalog.registration.claims import Claim, label
from metagate.model.limits import DEFINITION_LENGTH
from metagate.store.definitions import IN_FORCE, PENDING, REJECTED, place_of
from metagate.store.transaction import Transaction

_NAMED = 5
_FATES = {PENDING: "is held for review", REJECTED: "was rejected"}


def hold_definitions(transaction: Transaction, claims: Sequence[Claim], author: str) -> list[str]:
    """Gives warnings about those that are not in force. `author` is spelled as in a rule, or is empty."""
    texts = {
        claim.name: tidy(f"{label(claim.name)}definition", claim.registration.definition, DEFINITION_LENGTH)
        for claim in claims
        if claim.registration.definition
    }
    places = {name: place_of(name) for name, text in texts.items() if text}
    proposals = Proposals(transaction, author.removeprefix("user:"), places.values())
    # A registration is recorded under its deploy.
    deploy, warnings, first = transaction.intent.resource, [], []
    for name, place in places.items():
        stub, in_force = (
            proposals.register(name, texts[name], deploy),
            in_state(proposals.earlier[place], IN_FORCE),
        )
        if stub.state == PENDING and stub.version == 1:
            first.append(name)
        elif stub.state != IN_FORCE:
            warnings.append(
                f"the definition of {name}, version {stub.version}, "
                + _FATES.get(stub.state, f"was {stub.state}")
                + (f", and version {in_force.version} is in force" if in_force else "")
                + f"; see: metagate definition history {name}"
            )
    proposals.finish()
    # They must leave room in the reply for the other warnings.
    if (more := len(warnings) - _NAMED) > 1:
        warnings[_NAMED:] = [f"{more:,} more definitions are not in force; see: metagate definition list"]
    if first:
        whose = first[0] + (f" and of {len(first) - 1:,} more" if first[1:] else "")
        warnings.append(
            f"the first definition of {whose} is held for review; see: metagate definition list --pending"
        )
    return warnings
