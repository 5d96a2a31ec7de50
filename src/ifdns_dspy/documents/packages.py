"""What is checked before a library opens a user's .docx, .xlsx or .pdf file."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

from ifdns_dspy.errors import InputError


def require(library: str, path: Path) -> None:
    if find_spec(library) is None:
        raise InputError(f'{path}: reading {path.suffix} files needs an extra; run `pip install ".[documents]"`')


def check_unpacked_size(path: Path, limit: int) -> None:
    """`zipfile` never unpacks more than the sizes that an archive states."""
    with zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > limit:
            raise InputError(f"unpacked, it is larger than the limit of {limit:,} bytes")


@contextmanager
def faults_named(path: Path) -> Iterator[None]:
    """Name the file in every error. The libraries raise errors of any class on a damaged file."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    except Exception as error:
        if isinstance(error, OSError) and error.strerror:
            raise InputError(f"cannot read {path}: {error.strerror}") from error
        raise InputError(f"{path} is damaged, has a password, or is not a {path.suffix} file") from error
