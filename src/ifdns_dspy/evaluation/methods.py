"""Building a method from its name on the command line. DSPy loads only when one is built."""

import inspect
import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

import ifdns_dspy
from ifdns_dspy.documents.files import read_text
from ifdns_dspy.errors import InputError
from ifdns_dspy.pipeline.names import ANSWERERS, METHODS

if TYPE_CHECKING:
    from ifdns_dspy.pipeline.program import Program
    from ifdns_dspy.pipeline.stored import About

MAX_PROGRAM_BYTES = 100_000_000


def build_program(
    method: str, answerer: str | None = None, program: str | Path | None = None, **settings: Any
) -> "Program":
    """The program for a `--method`, with the state compiled into the JSON file `program`.

    `settings` are constructor arguments. None leaves one as the file has it, else at its default. One that the method
    lacks is refused.
    """
    from ifdns_dspy.pipeline.variant import as_program

    kind = _imported(method) if ":" in method else _class_for("method", method, METHODS)
    accepted = inspect.signature(kind.__init__).parameters if isinstance(kind, type) else {}
    settings = {name: value for name, value in settings.items() if value is not None}
    if "guess" not in accepted and settings.get("guess"):
        del settings["guess"]  # Every other method guesses as it is.
    is_default = answerer is None or answerer == method or (answerer == "cot" and "answerer" not in accepted)
    if answerer and not is_default:
        settings["answerer"] = _class_for("answerer", answerer, ANSWERERS)()
    if foreign := [name for name in settings if name not in accepted]:
        raise InputError(f"the method {method} has no setting {foreign[0].replace('_', '-')}")
    built = as_program(_constructed(kind, settings) if isinstance(kind, type) else kind.deepcopy())
    if program is not None:
        with _reading(program) as state:
            built.load_state(_without_models(state))
    return built


def about_program(path: str | Path) -> "About":
    """What the program file says of its method, settings and training passages."""
    from ifdns_dspy.pipeline.stored import About

    with _reading(path) as state:
        return About.read(state)


def _class_for(role: str, name: str, classes: dict[str, str]) -> Any:
    if name not in classes:
        others = ", or MODULE:NAME" if role == "method" else ""
        raise InputError(f"the {role} must be one of {', '.join(classes)}{others}, not {name!r}")
    return getattr(ifdns_dspy, classes[name])


def _imported(method: str) -> Any:
    """The class or instance that MODULE:NAME names. MODULE may be a file in the working folder."""
    import dspy

    module, _, name = method.partition(":")
    module = module.removesuffix(".py").removeprefix("./").replace("/", ".")
    if not all(part.isidentifier() for part in [*module.split("."), name]):
        raise InputError(f"a variant is named like mymodule:MyProgram, for ./mymodule.py, not {method!r}")
    if str(Path.cwd()) not in sys.path:
        sys.path.insert(0, str(Path.cwd()))
    try:
        found = getattr(import_module(module), name, None)
    except (ImportError, SyntaxError) as error:
        raise InputError(f"cannot import {module}: {error}") from error
    if not (isinstance(found, dspy.Module) or (isinstance(found, type) and issubclass(found, dspy.Module))):
        raise InputError(f"{module} has no dspy.Module, class or instance, named {name}")
    return found


def _constructed(kind: type, settings: dict[str, Any]) -> Any:
    try:
        inspect.signature(kind.__init__).bind(None, **settings)
    except TypeError as error:
        raise InputError(f"cannot build {kind.__name__}: {error}; name an instance of it instead") from error
    return kind(**settings)


@contextmanager
def _reading(path: str | Path) -> Iterator[Any]:
    """Yield the file's JSON. Whatever goes wrong with it in the block is told with its path."""
    text = read_text(path, MAX_PROGRAM_BYTES)
    try:
        yield json.loads(text)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        reason = " ".join(str(error).split())[:200]
        raise InputError(f"{path} is not a compiled program ({type(error).__name__}: {reason})") from error


def _without_models(state: dict[str, Any]) -> dict[str, Any]:
    """The caller picks the model that sees the text, never the file."""
    if "lm" in state and "demos" in state:
        return state | {"lm": None}
    return {name: _without_models(part) if isinstance(part, dict) else part for name, part in state.items()}
