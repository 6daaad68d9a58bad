"""The policy as an engine's door asks it: for one user, at one revision, with the audit."""

import time
from collections.abc import Iterable, Mapping
from copy import copy

from metagate.catalog.caller import Caller
from metagate.catalog.links import learn_links
from metagate.catalog.mount import Mount
from metagate.catalog.serving import Serving
from metagate.catalog.state.pictures import Picture
from metagate.model.errors import Unavailable
from metagate.model.names import Path, fold, format_name
from metagate.policy.decisions import Verdict, decide
from metagate.policy.governing import governs_all
from metagate.policy.index import PolicyIndex
from metagate.policy.question import Question, Subject
from metagate.policy.rules import ACTIONS
from metagate.policy.visibility import may_list, permits

ALLOWED = Verdict(True, (), (), "", ())
DENIED = Verdict(False, (), (), "", ())


class Judges:
    def __init__(self, serving: Serving) -> None:
        self.serving = serving
        self.state = serving.state
        self.recorder = serving.recorder
        self._principals = serving.principals

    async def open(self, caller: Caller, user: str, groups: Iterable[str], *, shadow: bool) -> "Judge":
        """For a caller that may speak for `user`. Raises `NotReady`."""
        subject = self._principals.completed(user, groups, {})
        return Judge(self, await self.state.at_least(0, caller.deadline), caller, subject, shadow)


class Judge:
    """Its answers are the policy's, in shadow mode too. Only `record` writes to the audit.

    These engines lower-case names, so allows ignore case here. Every question raises `Unavailable` for a
    name whose imported tags are not known. Any thread may ask.
    """

    def __init__(
        self, judges: Judges, picture: Picture, caller: Caller, subject: Subject, shadow: bool
    ) -> None:
        self.caller = caller
        self.subject = subject
        self.shadow = shadow
        self.serving = judges.serving
        self._judges = judges
        self._picture = picture
        self._index = copy(picture.index)
        self._now = time.time()

    def index_for(self, path: Path) -> PolicyIndex:
        self._judges.state.require_tags(self._picture, path)
        if (mount := fold(path[0])) not in self._index.insensitive_mounts:
            self._index.insensitive_mounts = self._index.insensitive_mounts | {mount}
        return self._index

    def knows_all_tags(self, path: Path) -> bool:
        """For a name that `index_for` took: whether it takes all below it too, links aside."""
        return not self._picture.unread.get(fold(path[0]))

    def lists(self, path: Path) -> bool:
        """Whether a container shows: it may be described, or an allow could match below it."""
        return may_list(self.index_for(path), self.subject, path, self._now)

    def permits(self, action: str, path: Path) -> bool:
        """On the name as a whole, and without the cost of any SQL."""
        return permits(self.index_for(path), self.subject, action, path, self._now)

    def governs(self, path: Path) -> bool:
        """On the name and all that it holds."""
        return governs_all(self.index_for(path), self.subject, path, "", self._now, unseen=True)

    def shed_by_renaming(self, path: Path, target: Path) -> str:
        """An action that a rule denies on the old name and none on the new one, or an empty text."""
        for action in ACTIONS:
            if is_denied_by_rule(self.verdict(action, path)) and not is_denied_by_rule(
                self.verdict(action, target)
            ):
                return action
        return ""

    async def learn_links(self, mount: Mount, path: Path) -> None:
        """For a name that was just read from its source. Later answers carry what it links to."""
        state = self._judges.state
        if await learn_links(state, mount, [path], self.caller.deadline):
            self._picture = state.picture
            self._index = copy(state.picture.index)

    def require_links(self, mount: Mount) -> None:
        """Raises `Unavailable` until the mount's links have been looked for once."""
        catalog = self._index.catalogs.get(key := fold(mount.name))
        if catalog and mount.settings.scan_links and (key, catalog.source) not in self._index.learnt_catalogs:
            raise Unavailable(f'mount "{mount.name}" has not finished its first search for resource links')

    def verdict(self, action: str, path: Path, types: Mapping[str, str] | None = None) -> Verdict:
        """`types` has the columns asked for; a type that is not known is empty. The SQL is Trino's."""
        return decide(self.index_for(path), self._question(action, path, types), self._now)

    def record(
        self,
        action: str,
        path: Path,
        verdict: Verdict,
        types: Mapping[str, str] | None = None,
        reason: str = "",
    ) -> None:
        """`verdict` is what the door concludes, or would outside shadow mode.

        `reason` says why, where that is a rule of the door and not the policy's answer to `action` alone.
        """
        self._judges.recorder.decided(
            self.caller,
            self._question(action, path, types),
            format_name(path),
            verdict,
            self._index.revision,
            shadow=self.shadow,
            reason=reason,
        )

    def _question(self, action: str, path: Path, types: Mapping[str, str] | None) -> Question:
        return Question(self.subject, action, path, list(types or ()), types or {})


def restrictions_in(verdict: Verdict) -> str:
    """In words: what keeps a verdict from giving all rows of all its columns in clear, if anything."""
    found = [
        *(["denied columns"] if verdict.denied_columns else []),
        *(["masks"] if verdict.masks else []),
        *(["a row filter"] if verdict.row_filter else []),
    ]
    return " and ".join(found)


def is_denied_by_rule(verdict: Verdict) -> bool:
    """As opposed to merely not being granted. For a verdict on one column or none."""
    return not verdict.allowed and bool(verdict.rule_ids)
