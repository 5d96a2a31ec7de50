"""Finding, fetching and converting the weights of a local model."""

import hashlib
import logging
import re
from pathlib import Path

import platformdirs
from filelock import FileLock

from ifdns_dspy.documents.files import replacing
from ifdns_dspy.errors import ModelError

REVISIONS = {"HuggingFaceTB/SmolLM2-360M-Instruct": "a10cc1512eabd3dde888204e902eca88bddb4951"}

_PART = re.compile(r"-\d{5}-of-(\d{5})\.gguf$")

progress = logging.getLogger("ifdns_dspy.progress")


def find_weights(source: str) -> Path:
    """The GGUF file for `source`, or the first of its parts. It needs the network only the first time.

    `source` is a GGUF file on disk, `owner/repo/file.gguf` on the hub, a hub repository of GGUF files, or a SmolLM2
    checkpoint (a folder or a hub repository).
    """
    path = Path(source).expanduser()
    if path.is_file():
        return path.resolve()
    if not path.is_dir() and (source.count("/") == 0 or source.startswith(("/", ".", "~"))):
        raise ModelError(f"no such model file or folder: {source}")
    name = str(path.resolve()) if path.is_dir() else source
    folder = platformdirs.user_cache_path("ifdns-dspy") / "models" / "--".join(Path(name).parts).strip("/-:\\")
    target = folder / f"{_stamp(path) if path.is_dir() else path.name.removesuffix('.gguf')}.gguf"
    if installed := _installed(target):
        return installed
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"):  # A second first run waits here, then finds the file.
        if installed := _installed(target):
            return installed
        if path.is_dir():
            return _quantize(path, target)
        return _install(source, target)


def parts_of(name: str) -> list[str]:
    """Every part of a split GGUF file, from the name of any. llama.cpp finds the others beside the first.

    >>> parts_of("big-00002-of-00002.gguf"), parts_of("small.gguf")
    (['big-00001-of-00002.gguf', 'big-00002-of-00002.gguf'], ['small.gguf'])
    """
    if not (part := _PART.search(name)):
        return [name]
    return [f"{name[: part.start()]}-{number:05}-of-{part[1]}.gguf" for number in range(1, int(part[1]) + 1)]


def _installed(target: Path) -> Path | None:
    for file in [*target.parent.glob("*-00001-of-*.gguf"), target]:
        if all(Path(part).exists() for part in parts_of(str(file))):
            return file
    return None


def _stamp(checkpoint: Path) -> str:
    """A name that changes when the folder is trained again."""
    files = sorted(file for file in checkpoint.iterdir() if file.is_file())
    marks = [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    return hashlib.sha256(repr(marks).encode()).hexdigest()[:12]


def _install(source: str, target: Path) -> Path:
    first, *others = _download(source, target.parent / "download")
    if first.is_dir():
        return _quantize(first, target)
    for part in others:
        part.replace(target.with_name(part.name))
    return first.replace(target.with_name(first.name) if _PART.search(first.name) else target)


def _quantize(checkpoint: Path, target: Path) -> Path:
    from ifdns_dspy.models.convert import convert

    progress.info("quantizing the model to 8 bits (once)")
    # From a run that was killed, or from before the folder was trained again. We hold the lock.
    for leftover in [*target.parent.glob(".*.part"), *target.parent.glob("*.gguf")]:
        leftover.unlink()
    with replacing(target) as scratch:
        convert(checkpoint, scratch)
    return target


def _download(source: str, folder: Path) -> list[Path]:
    """Fetch a GGUF file's parts into `folder`, or a checkpoint into the hub's own cache. Both resume."""
    import huggingface_hub as hub

    owner, repository, *rest = source.split("/", 2)
    repository = f"{owner}/{repository}"
    progress.info("fetching %s from the Hugging Face hub (once)", source)
    try:
        if not rest and "gguf" not in repository.lower():
            return [_download_checkpoint(repository)]
        file = rest[0] if rest else _best_gguf(hub.list_repo_files(repository))
        return [Path(hub.hf_hub_download(repository, part, local_dir=folder)) for part in parts_of(file)]
    except ModelError:
        raise
    except Exception as error:  # The hub client raises the errors of several libraries, with no common base.
        reason = str(error).strip().partition("\n")[0]
        raise ModelError(f"cannot fetch {source} from the Hugging Face hub: {reason}") from error


def _download_checkpoint(repository: str) -> Path:
    """Another family's checkpoint is refused by its config, before its weights are fetched."""
    import huggingface_hub as hub

    from ifdns_dspy.models import convert

    checkpoint = Path(hub.hf_hub_download(repository, convert.CONFIG, revision=REVISIONS.get(repository))).parent
    convert.read_config(checkpoint)
    for name in (convert.TOKENIZER, convert.TOKENIZER_CONFIG):
        hub.hf_hub_download(repository, name, revision=checkpoint.name)
    convert.read_tokenizer(checkpoint)
    if not convert.read_template(checkpoint):
        hub.hf_hub_download(repository, convert.TEMPLATE, revision=checkpoint.name)
    hub.hf_hub_download(repository, convert.TENSORS, revision=checkpoint.name)
    return checkpoint


def _best_gguf(files: list[str]) -> str:
    """The Q4_K_M file, or the only one; a whole file before the parts of a split one."""
    ggufs = sorted({parts_of(name)[0] for name in files if name.endswith(".gguf")})
    preferred = [name for name in ggufs if _PART.sub(".gguf", name).lower().endswith("q4_k_m.gguf")] or ggufs
    if len({_PART.sub(".gguf", name) for name in preferred}) != 1:
        raise ValueError(f"name one of its GGUF files after the repository: {', '.join(ggufs) or 'it has none'}")
    return min(preferred, key=len)
