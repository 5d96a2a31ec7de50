"""Reading users' text files, and writing files whole or not at all."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ifdns_dspy.errors import InputError


def read_text(path: str | Path, max_bytes: int) -> str:
    """The UTF-8 text of a file, without a byte-order mark and with `\\n` line ends."""
    try:
        with Path(path).open("rb") as file:
            return decode(file.read(max_bytes + 1), str(path), max_bytes)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error


def read_input(file: str, max_bytes: int) -> str:
    """As `read_text`, but "-" is standard input."""
    if file == "-":
        return decode(sys.stdin.buffer.read(max_bytes + 1), "standard input", max_bytes)
    return read_text(file, max_bytes)


def decode(data: bytes, name: str, max_bytes: int) -> str:
    """What `read_text` gives for `data`; `name` says in an error where it came from."""
    if len(data) > max_bytes:
        raise InputError(f"{name} is larger than the limit of {max_bytes:,} bytes")
    try:
        return data.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError as error:
        raise InputError(f"{name} is not UTF-8 text (byte {error.start}); save it as UTF-8") from error


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` if the block ends well, and vanishes if not."""
    target = Path(path).resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    scratch = target.with_name(f".{target.name}.{os.urandom(4).hex()}.part")
    try:
        yield scratch
        with scratch.open("rb+") as file:
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, scratch)
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: str | Path, text: str) -> None:
    """Write UTF-8 text atomically."""
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="")


def refuse_to_overwrite(flag: str, target: str | None, *sources: str | None) -> None:
    """Raises InputError if `flag` names one of a command's own input files as its `target`."""
    for source in sources:
        if target and source and Path(target).resolve() == Path(source).resolve():
            raise InputError(f"{flag} would overwrite {source}")
