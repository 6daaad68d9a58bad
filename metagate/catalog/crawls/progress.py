"""How far a crawl is, in the form that outlasts its process."""

import msgspec

from metagate.catalog.jobs.walking import Place

WAITING, RUNNING, COMPLETE, PARTIAL, FAILED = "waiting", "running", "complete", "partial", "failed"

MOST_PROBLEMS = 10
_PROBLEM_LENGTH = 500


class Progress(msgspec.Struct):
    state: str = WAITING
    start_time: float = 0.0
    answering: int = 0
    """The last request that was made before it began."""
    read: int = 0
    expected: int = 0
    changed: int = 0
    dropped: int = 0
    problems: list[str] = []
    place: Place | None = None
    """Where to go on, if it is cut short."""
    read_by_then: int = 0
    problems_by_then: list[str] = []

    @staticmethod
    def parse(text: str) -> "Progress":
        return msgspec.json.decode(text or "{}", type=Progress)

    def text(self) -> str:
        return msgspec.json.encode(self).decode()

    def complain(self, problem: str, *, first: bool = False) -> None:
        problem = problem[:_PROBLEM_LENGTH].encode(errors="replace").decode()
        if problem not in self.problems:
            self.problems.insert(0 if first else len(self.problems), problem)
            del self.problems[MOST_PROBLEMS:]
