"""Fetching a public data file, on request."""

import shutil
import tempfile
import zipfile
from http.client import HTTPException
from pathlib import Path
from typing import IO
from urllib.parse import urldefrag
from urllib.request import urlopen

from tqdm import tqdm

from ifdns_dspy.documents.files import replacing

_TIMEOUT_SECONDS = 60


def fetch(addresses: tuple[str, ...], path: Path) -> None:
    """Save at `path` the published file that has its name, or else the first. A broken download leaves nothing."""
    address = next((address for address in addresses if address.endswith(f"/{path.name}")), addresses[0])
    url, member = urldefrag(address)
    try:
        with replacing(path) as scratch, scratch.open("wb") as target:
            if member:
                _extract(url, member, target)
            else:
                _copy(url, target)
    except (OSError, HTTPException, zipfile.BadZipFile) as error:
        raise OSError(f"cannot download {url}: {error}") from error


def _copy(url: str, target: IO[bytes]) -> None:
    with urlopen(url, timeout=_TIMEOUT_SECONDS) as response:
        size = response.length
        with tqdm.wrapattr(response, "read", total=size, desc=url) as source:
            shutil.copyfileobj(source, target)
    if size is not None and target.tell() != size:
        raise OSError(f"got {target.tell():,} of {size:,} bytes")


def _extract(url: str, member: str, target: IO[bytes]) -> None:
    with tempfile.TemporaryFile() as file:
        _copy(url, file)
        with zipfile.ZipFile(file) as archive:
            names = [name for name in archive.namelist() if name.endswith(f"/{member}")]
            if not names:
                raise OSError(f"the archive has no {member}")
            with archive.open(min(names)) as source:
                shutil.copyfileobj(source, target)
