"""The commands in a shell block, and what the text says will come of each."""

import re
import shlex
from dataclasses import dataclass, field


@dataclass
class Command:
    text: str
    shown: list[str] = field(default_factory=list)
    """The output that follows it in a `console` block."""

    @property
    def words(self):
        return shlex.split(self.text.replace("\\\n", " "), comments=True)

    @property
    def code(self):
        said = re.search(r"#.*exits with (\d)$", self.text)
        return int(said[1]) if said else 0

    def missing_from(self, output):
        """The first line that is shown and was not printed, or not in that order."""
        printed = (" ".join(line.split()) for line in output.splitlines())
        for line in filter(str.strip, self.shown):
            if line.strip() != "..." and not any(map(_pattern(line).fullmatch, printed)):
                return line
        return None


def commands(block):
    found = []
    for line in block.text.splitlines():
        if found and _is_unfinished(found[-1]):
            found[-1].text += f"\n{line}"
        elif block.language == "console" and not line.startswith("$ "):
            found[-1].shown.append(line)
        elif line.strip() and not line.startswith("#"):
            found.append(Command(line.removeprefix("$ ")))
    return found


def _is_unfinished(command):
    try:
        return not command.words
    except ValueError:  # An open quote, or a backslash at the end.
        return True


def _pattern(line):
    """Times, ages, counts, cursors and padding differ from run to run."""
    text = re.escape(" ".join(line.removeprefix("^C").split()))
    text = re.sub(r"\b[0-9a-f]{24}\b", lambda _: r"\w+", text)
    text = re.sub(r"\b\d+[smh]\\ ago", lambda _: ".+", text)
    text = re.sub(r"\b\d+\b", lambda _: r"\d+", text)
    return re.compile(text.replace(r"\ \.\.\.", ".*").replace(r"\.\.\.", ".*"))
