"""Turns .proto text into descriptors with protoc, in a child process that a hostile file cannot outlast."""

import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from google.protobuf.descriptor_pb2 import FileDescriptorSet

from metagate.formats.expansion import References, UnreadableSchema

_HERE = Path(__file__).parent
MAIN = "(schema)"  # No reference can have this name.
_IMPORT_NAME = re.compile(r"[\w .+@/-]{1,255}", re.ASCII)
_CONFLUENT_OPTION = re.compile(r"\(\s*+\.?confluent\.\w+_meta\b")
_POLL_SECONDS = 0.02


def compile_schema(text: str, references: References, remaining: Callable[[], float]) -> FileDescriptorSet:
    """The schema's file comes last, after all that it imports."""
    with tempfile.TemporaryDirectory(prefix="metagate-") as temporary:
        folder = Path(temporary)
        sources, output, log = folder / "sources", folder / "descriptors", folder / "log"
        for name, referenced in references:
            if not _IMPORT_NAME.fullmatch(name) or {"", ".", ".."} & set(name.split("/")):
                raise UnreadableSchema("the name of one of its references is not a plain relative path")
            _write(sources / name, referenced)
        _write(sources / MAIN, text)
        arguments = [
            f"--proto_path={sources}",
            f"--proto_path={_HERE / 'imports'}",
            f"--proto_path={_folder_of('grpc_tools') / '_proto'}",
            f"--proto_path=google/type={_folder_of('google.type.date_pb2')}",
            f"--descriptor_set_out={output}",
            "--include_imports",
            "--include_source_info",
            MAIN,
        ]
        if _run(arguments, log, remaining) != 0:
            raise UnreadableSchema(_first_error(log, sources))
        return FileDescriptorSet.FromString(output.read_bytes())


def _write(path: Path, text: str) -> None:
    # The registry knows its own options without the import; protoc does not.
    if _CONFLUENT_OPTION.search(text) and "confluent/meta.proto" not in text:
        text += '\nimport "confluent/meta.proto";'
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode(errors="replace"))
    except (FileExistsError, IsADirectoryError, NotADirectoryError):
        raise UnreadableSchema("its references use one name for both a file and a folder") from None


def _folder_of(module: str) -> Path:
    found = find_spec(module)
    if found is None or found.origin is None:
        raise UnreadableSchema(f"the Python module {module} is missing; install Metagate again")
    return Path(found.origin).parent


def _run(arguments: list[str], log: Path, remaining: Callable[[], float]) -> int:
    command = [sys.executable, "-P", str(_HERE / "limited_protoc.py"), *arguments]
    with (
        log.open("wb") as errors,
        subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=errors, stderr=errors) as process,
    ):
        try:
            while True:
                with suppress(subprocess.TimeoutExpired):
                    return process.wait(min(_POLL_SECONDS, remaining()))
        finally:
            process.kill()


def _first_error(log: Path, sources: Path) -> str:
    with log.open(errors="replace") as file:
        lines = file.read(65_536).replace(f"{sources}/", "").splitlines()
    for line in lines:
        if re.match(r"[^:]+:(\d+:\d+:)? ", line) and "warning: " not in line.lower():
            return f"protoc says: {line[:200]}"
    return "protoc stopped on it; it may be too large or too intricate"
