"""Rules through the API, beside those from files, which only their files can change."""

import asyncio
import heapq
from itertools import islice

from metagate.catalog.caller import Caller
from metagate.catalog.governance.authority import Authority
from metagate.catalog.governance.rule_messages import read_rule, rule_message
from metagate.catalog.governance.writer import Writer, authorship_of, require_version
from metagate.catalog.mounts import Mounts
from metagate.catalog.paging import page_size, read_token, write_token
from metagate.catalog.paths import fixed_part, folded_path, shared_start
from metagate.catalog.state.entries import FILE_RULES, RULES, key_of, text_of
from metagate.model import limits
from metagate.model.errors import FailedPrecondition, InvalidArgument, NotFound, PermissionDenied
from metagate.model.names import Path, fold, format_name
from metagate.policy.patterns import parse_pattern
from metagate.policy.stored import StoredRule
from metagate.store.records import key_part
from metagate.store.transaction import Transaction
from metagate.store.view import View
from metagate.v1 import governance_pb2 as api

MAX_RULES_PER_PAGE = 1_000
_MOST_SCANNED = 5_000
_PAGE_BYTES = 2 * 1024 * 1024


class Rules:
    def __init__(self, writer: Writer, mounts: Mounts) -> None:
        self._writer = writer
        self._mounts = mounts

    async def put(self, request: api.PutRulesRequest, caller: Caller) -> api.PutRulesResponse:
        authority = await self._writer.authority(request, caller)
        mounts = [fold(mount.name) for mount in self._mounts]
        rules, warnings = await asyncio.to_thread(_read_rules, request, mounts, authority)
        expected = dict(request.expected_versions)

        def work(transaction: Transaction) -> None:
            present = transaction.get_many(RULES.name, rules)
            in_files = transaction.get_many(FILE_RULES.name, rules)
            for key, rule in rules.items():
                if key in present:
                    _require_power(authority, RULES.read(present[key].value), stored=True)
                elif key in in_files:
                    raise _read_only(rule.id)
                require_version(f'the rule "{rule.id}"', present.get(key), expected.get(rule.id))
            transaction.put(RULES.name, {key: text_of(rule) for key, rule in rules.items()})

        resource = format_name(shared_start(map(_scope, rules.values())))
        revision = await self._writer.write(request, authority, "put_rules", resource, work)
        return api.PutRulesResponse(revision=revision, warnings=warnings)

    async def delete(self, request: api.DeleteRuleRequest, caller: Caller) -> api.DeleteRuleResponse:
        authority = await self._writer.authority(request, caller)
        if not request.id:
            raise InvalidArgument("id is required")
        key = key_part(request.id)
        expected = request.expected_version if request.HasField("expected_version") else None

        def work(transaction: Transaction) -> None:
            entry = transaction.get(RULES.name, key) or transaction.get(FILE_RULES.name, key)
            if entry is None:
                require_version(f'the rule "{request.id}"', None, expected)
                raise NotFound(f'no rule has the id "{request.id}"')
            rule = RULES.read(entry.value)
            _require_power(authority, rule, stored=True)
            if entry.kind == FILE_RULES.name:
                raise _read_only(rule.id)
            require_version(f'the rule "{rule.id}"', entry, expected)
            transaction.intent = transaction.intent._replace(resource=format_name(_scope(rule)))
            transaction.put(RULES.name, {key: None})

        return api.DeleteRuleResponse(
            revision=await self._writer.write(request, authority, "delete_rule", "", work)
        )

    async def list_rules(self, request: api.ListRulesRequest, caller: Caller) -> api.ListRulesResponse:
        authority = await self._writer.authority(request, caller)
        size = page_size(request.page_size, MAX_RULES_PER_PAGE)
        above, listing = folded_path(request.resource), (request.id, request.resource)
        after, prefix = read_token(request.page_token, listing), request.id and key_part(request.id)

        def work(view: View) -> api.ListRulesResponse:
            reply, used, last = api.ListRulesResponse(), 0, after
            both = (view.entries(kind.name, prefix, after) for kind in (RULES, FILE_RULES))
            for scanned, entry in enumerate(heapq.merge(*both, key=lambda entry: entry.key)):
                if request.id and entry.key != prefix:
                    break
                if entry.key != last and (
                    len(reply.rules) >= size or used > _PAGE_BYTES or scanned >= _MOST_SCANNED
                ):
                    reply.next_page_token = write_token(last, listing)
                    break
                rule, last = RULES.read(entry.value), entry.key
                if tuple(map(fold, _scope(rule)[: len(above)])) == above and authority.governs(
                    _scope(rule), rule.columns, unseen=True
                ):
                    origin = "api" if entry.kind == RULES.name else "file"
                    reply.rules.add(rule=rule_message(rule), origin=origin, authorship=authorship_of(entry))
                    used += len(entry.value)
            return reply

        return await self._writer.read(work)


def _read_rules(
    request: api.PutRulesRequest, mounts: list[str], authority: Authority
) -> tuple[dict[str, StoredRule], list[str]]:
    """By key, with the warnings."""
    if not request.rules:
        raise InvalidArgument("give at least one rule")
    limits.require_within("rules in one write", len(request.rules), limits.RULES_AT_ONCE)
    rules, warnings = {}, []
    for message in request.rules:
        rule, doubts = read_rule(message, mounts)
        if key_of(rule) in rules:
            raise InvalidArgument(f'the rule "{rule.id}" is given twice')
        _require_power(authority, rule, stored=False)
        rules[key_of(rule)] = rule
        warnings += doubts
    if stray := request.expected_versions.keys() - {rule.id for rule in rules.values()}:
        raise InvalidArgument(f'a version is expected of "{min(stray)}", which is not among the rules')
    return rules, list(islice(warnings, 100))


def _scope(rule: StoredRule) -> Path:
    return fixed_part(parse_pattern(rule.resource))


def _require_power(authority: Authority, rule: StoredRule, *, stored: bool) -> None:
    # An override would outrank the denies that administrators set over a governor's head.
    if rule.override and authority.subject:
        raise PermissionDenied(f'rule "{rule.id}": only an administrator may write or remove an override')
    what = f'all that the present rule "{rule.id}" covers' if stored else ""
    authority.require(_scope(rule), rule.columns, unseen=True, what=what)


def _read_only(rule_id: str) -> FailedPrecondition:
    return FailedPrecondition(f'the rule "{rule_id}" comes from a policy file; change it there')
