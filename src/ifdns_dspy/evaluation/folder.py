"""A run's folder: `run.json` says what was run, and each shard appends a line a question to its `results*.jsonl`."""

import errno
import json
import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from filelock import FileLock, Timeout

from ifdns_dspy.documents.files import replacing, write_text
from ifdns_dspy.errors import InputError

FORMAT = 1
MANIFEST = "run.json"
RESULTS = "results*.jsonl"

Row = dict[str, Any]


class Shard(NamedTuple):
    """Part `number` (from 1) of `parts`: every `parts`-th question."""

    number: int = 1
    parts: int = 1

    @property
    def file_name(self) -> str:
        return "results.jsonl" if self.parts == 1 else f"results-{self.number}-of-{self.parts}.jsonl"


@dataclass(frozen=True)
class Manifest:
    """`settings` decide the results, so a folder keeps one set of them. `about` is for the reader."""

    settings: dict[str, Any]
    about: dict[str, Any]
    shards: int = 1
    format: int = FORMAT

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        try:
            manifest = cls(**json.loads((folder / MANIFEST).read_bytes()))
        except (ValueError, TypeError) as error:
            raise InputError(f"{folder / MANIFEST} does not describe a run of `ifdns eval`") from error
        if manifest.format != FORMAT:
            raise InputError(f"{folder} has format {manifest.format}; this release reads format {FORMAT}")
        return manifest


class Results:
    """A shard's file, open for appending from any thread."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._lock = threading.Lock()

    def append(self, row: Row) -> None:
        line = json.dumps(row, ensure_ascii=False).encode(errors="backslashreplace") + b"\n"
        with self._lock:
            end = self._file.seek(0, os.SEEK_END)
            try:
                if self._file.write(line) != len(line):
                    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            except OSError as error:
                self._file.truncate(end)
                raise OSError(f"cannot write {self._file.name}: {error.strerror}; run again to resume") from error


def read_rows(path: Path) -> Iterator[Row]:
    """The rows of a results file. A last line that a kill cut short is not a row."""
    with path.open("rb") as file:
        for number, line in enumerate(file, 1):
            if not line.endswith(b"\n"):
                return
            try:
                row = json.loads(line)
            except ValueError:
                row = None
            if not isinstance(row, dict) or not {"id", "correct", "error"} <= row.keys():
                raise InputError(f"{path}, line {number} is damaged; delete the line and resume the run")
            yield row


@contextmanager
def open_shard(folder: Path, manifest: Manifest, shard: Shard) -> Iterator[Results]:
    """Lock a shard of a new or matching folder, and take out its failed rows so that they are asked again."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file; a run needs a folder")
    folder.mkdir(parents=True, exist_ok=True)
    path, folder_lock = folder / shard.file_name, FileLock(folder / f".{MANIFEST}.lock")
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(folder / f".{shard.file_name}.lock", timeout=0))
        except Timeout:
            raise InputError(f"another run is writing {path}; wait for it, or choose another --out") from None
        with folder_lock:
            _claim(folder, manifest)
            path.touch()
        with replacing(path) as scratch, scratch.open("wb") as file:
            _copy_answered(path, file)
        try:
            with path.open("ab", buffering=0) as file:
                yield Results(file)
        except Exception:
            with folder_lock:
                _release_if_empty(path)
            raise


def _release_if_empty(path: Path) -> None:
    """Leave the folder free for a second try, with the model's name spelt right, say."""
    if path.stat().st_size == 0:
        path.unlink()
    if not any(path.parent.glob(RESULTS)):
        (path.parent / MANIFEST).unlink()


def _copy_answered(path: Path, target: BinaryIO) -> None:
    with path.open("rb") as lines:
        target.writelines(line for row, line in zip(read_rows(path), lines, strict=False) if row["error"] is None)


def _claim(folder: Path, manifest: Manifest) -> None:
    if not (folder / MANIFEST).exists():
        if any(folder.glob(RESULTS)):
            raise InputError(f"{folder} holds results without a {MANIFEST}; choose another --out")
        write_text(folder / MANIFEST, json.dumps(vars(manifest), indent=2) + "\n")
        return
    before, now = ({**each.settings, "shards": each.shards} for each in (Manifest.read(folder), manifest))
    changes = [
        f"{name} was {before.get(name)}, now {now.get(name)}"
        for name in before | now
        if before.get(name) != now.get(name)
    ]
    if changes:
        raise InputError(f"{folder} holds a run with other settings ({'; '.join(changes)}); choose another --out")
