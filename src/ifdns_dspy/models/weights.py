"""Finding, fetching and converting the weights of a local model."""

import logging
from pathlib import Path

import platformdirs
from filelock import FileLock

from ifdns_dspy.documents.files import replacing
from ifdns_dspy.errors import ModelError

progress = logging.getLogger("ifdns_dspy.progress")


def find_weights(source: str) -> Path:
    """The GGUF file for `source`, which needs the network only the first time.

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
    target = folder / (path.name.removesuffix(".gguf") + ".gguf")
    if not target.exists():
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / "lock"):  # A second first run waits here, then finds the file.
            if not target.exists():
                _install(path if path.is_dir() else _download(source, folder / "download"), target)
    return target


def _install(fetched: Path, target: Path) -> None:
    if fetched.is_file():
        fetched.replace(target)
        return
    from ifdns_dspy.models.convert import convert

    progress.info("quantizing the model to 8 bits (once)")
    for leftover in target.parent.glob(".*.part"):  # From a run that was killed; we hold the lock.
        leftover.unlink()
    with replacing(target) as scratch:
        convert(fetched, scratch)


def _download(source: str, folder: Path) -> Path:
    """Fetch a GGUF file into `folder`, or a checkpoint into the hub's own cache. Both resume, with a progress bar."""
    import huggingface_hub as hub

    from ifdns_dspy.models.convert import CHECKPOINT_FILES

    owner, repository, *rest = source.split("/", 2)
    repository = f"{owner}/{repository}"
    progress.info("fetching %s from the Hugging Face hub (once)", source)
    try:
        if rest:
            return Path(hub.hf_hub_download(repository, rest[0], local_dir=folder))
        if "gguf" in repository.lower():
            return Path(hub.hf_hub_download(repository, _best_gguf(hub.list_repo_files(repository)), local_dir=folder))
        config = Path(hub.hf_hub_download(repository, CHECKPOINT_FILES[0]))
        for name in CHECKPOINT_FILES[1:]:
            hub.hf_hub_download(repository, name, revision=config.parent.name)
        return config.parent
    except Exception as error:  # The hub client raises the errors of several libraries, with no common base.
        reason = str(error).strip().partition("\n")[0]
        raise ModelError(f"cannot fetch {source} from the Hugging Face hub: {reason}") from error


def _best_gguf(files: list[str]) -> str:
    ggufs = [name for name in files if name.endswith(".gguf")]
    preferred = [name for name in ggufs if name.lower().endswith("q4_k_m.gguf")] or ggufs
    if len(preferred) != 1:
        raise ValueError(f"name one of its GGUF files after the repository: {', '.join(ggufs) or 'it has none'}")
    return preferred[0]
