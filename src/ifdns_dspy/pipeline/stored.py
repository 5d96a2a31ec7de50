"""What a program file says of its program: the method, its settings, and any parts of the user's own."""

from typing import Any

import dspy
import pydantic

from ifdns_dspy.errors import InputError
from ifdns_dspy.pipeline.names import ANSWERERS, METHODS

PROGRAM_FORMAT = 2

Setting = bool | int | float | str | None


class About(pydantic.BaseModel):
    """The "ifdns" object of a program file. Format 1 has at most a `method`.

    `variant` names each module that is neither ours nor DSPy's, by its place in the program.
    """

    model_config = pydantic.ConfigDict(extra="allow")

    format: int = 1
    method: str | None = None
    answerer: str | None = None
    settings: dict[str, Setting] = {}
    variant: dict[str, str] = {}
    passages: list[str] = []

    @classmethod
    def of(cls, program: dspy.Module, arguments: dict[str, Any]) -> "About":
        """The record of a `program` that was built with these `arguments`."""
        return cls(
            format=PROGRAM_FORMAT,
            method=_name_among(METHODS, program),
            answerer=_name_among(ANSWERERS, getattr(program, "answerer", None)),
            settings={name: value for name, value in arguments.items() if isinstance(value, bool | int | float | str)},
            variant={place: type(module).__name__ for place, module in foreign_parts(program).items()},
        )

    @classmethod
    def read(cls, state: dict[str, Any]) -> "About":
        about = state.get("ifdns", {})
        if (version := about.get("format", 1)) not in range(1, PROGRAM_FORMAT + 1):
            raise InputError(f"the compiled program has format {version}; this release reads up to {PROGRAM_FORMAT}")
        return cls.model_validate(about)

    def check_fits(self, own: "About") -> None:
        """Refuse to load this file into a program that lacks a part of the user's own."""
        for place, name in self.variant.items():
            if own.variant.get(place) != name:
                where = "" if place == "self" else f" as its {place.removeprefix('self.')}"
                raise InputError(
                    f"the program was compiled for a variant with {name}{where}; load it into that variant "
                    "(--method MODULE:NAME)"
                )


def foreign_parts(program: dspy.Module) -> dict[str, Any]:
    return {place: part for place, part in program.named_sub_modules() if _is_foreign(type(part))}


def _is_foreign(kind: type) -> bool:
    return kind.__module__.partition(".")[0] not in ("dspy", "ifdns_dspy")


def _name_among(names: dict[str, str], module: Any) -> str | None:
    """The name on the command line of the nearest of our classes that `module` is an instance of."""
    by_class = {kind: name for name, kind in names.items()}
    ours = (kind.__name__ for kind in type(module).__mro__ if kind.__module__.startswith("ifdns_dspy."))
    return next((by_class[kind] for kind in ours if kind in by_class), None)
