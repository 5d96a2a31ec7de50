"""Compiled programs in format 1, whose translators had other Signatures."""

import hashlib
import re
from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from typing import Any

from ifdns_dspy.checked.demos import Pair, demo_of

State = dict[str, Any]

_TRANSLATE = "symbolize.translator.translate"
_CRITIQUE = "symbolize.translator.feedback.critic.critique"
_REVISE = "symbolize.translator.feedback.reviser.revise"
_WORDINGS = "symbolize.wordings"
# Each old predictor's successor, and a hash of the instructions that it came with, which are no guidance to keep.
_SUCCESSORS = {
    "symbolize.by_passage.translate": (_TRANSLATE, "2588f8e0d9ab"),
    "symbolize.by_passage.critique": (_CRITIQUE, "c61203f2cabf"),
    "symbolize.by_passage.revise": (_REVISE, "bd89627afc50"),
    "symbolize.by_sentence.translate": (_TRANSLATE, "1cdf64aea11f"),
    "symbolize.by_sentence.revise": (_REVISE, "41445d9a2966"),
}
_GUIDANCE = "\nFurther guidance, to follow where it does not conflict with the above or with the notation:\n"
_QUALITIES = r"is \w+(?:\] and \[is \w+)*"
_TAUGHT = re.compile(rf"(?:if )?\[(\w+): ({_QUALITIES})\](?: then \[({_QUALITIES})\])?")


def upgraded(state: State, fresh: State) -> State:
    """`state` for today's predictors, whose own is `fresh`. It keeps the demos, wordings, instructions and models."""
    if not _SUCCESSORS.keys() <= state.keys():
        return state
    new = {name: value for name, value in state.items() if name not in _SUCCESSORS}
    new |= {name: deepcopy(fresh[name]) for name in (_TRANSLATE, _CRITIQUE, _REVISE)}
    for name, (successor, stock) in _SUCCESSORS.items():
        instructions = state[name]["signature"]["instructions"]
        if hashlib.sha256(instructions.encode()).hexdigest()[:12] != stock:
            new[successor]["signature"]["instructions"] += _GUIDANCE + instructions
        new[successor]["lm"] = new[successor]["lm"] or state[name].get("lm")
    demos = {name.removeprefix("symbolize."): list(_in_use(state[name]["demos"])) for name in _SUCCESSORS}
    passages = demos["by_passage.translate"]
    new[_TRANSLATE]["demos"] = [_translation(demo) if "translations" in demo else demo for demo in passages]
    new[_CRITIQUE]["demos"] = [_critique(demo) for demo in demos["by_passage.critique"] if "faults" in demo]
    new[_REVISE]["demos"] = [_revision(demo) for demo in demos["by_passage.revise"] if "revised" in demo]
    taught = filter(None, (_wording(demo) for demo in demos["by_sentence.translate"] if "reading" in demo))
    new[_WORDINGS] = {"wordings": [{"sentence": sentence, "formula": formula} for sentence, formula in taught]}
    return new


def _in_use(demos: Sequence[State]) -> Iterator[State]:
    """A translator's traced demo stood for the verified ones inside it."""
    for demo in demos:
        yield from demo["verified"] or () if "verified" in demo else [demo]


def _translation(demo: Mapping[str, Any], field: str = "translations") -> dict[str, str]:
    sentences, formulas = _by_label(demo["sentences"]), _by_label(demo[field])
    pairs = {label: (text, formulas.get(label, "none")) for label, text in sentences.items()}
    asked = pairs.pop("Q", None)
    stated = [(text, "" if formula == "none" else formula) for text, formula in pairs.values()]
    return demo_of(stated, asked and (asked[0], asked[1].removesuffix(" = answer")))


def _critique(demo: Mapping[str, Any]) -> State:
    return _under_review(demo, demo["faults"]) | {"scores": demo["scores"]}


def _revision(demo: Mapping[str, Any]) -> State:
    lines = enumerate(_translation(demo, "revised")["program"].splitlines(), 1)
    changes = "\n".join(f"L{number} {line}" for number, line in lines)
    return _under_review(demo, demo["feedback"]) | {"changes": changes, "declined": "none"}


def _under_review(demo: Mapping[str, Any], findings: Sequence[str]) -> State:
    translation, labels = _translation(demo, "draft"), list(_by_label(demo["draft"]))
    program = [f"L{number} {line}" for number, line in enumerate(translation["program"].splitlines(), 1)]
    faults = [f"L{labels.index(label) + 1}: {text}" for label, text in _by_label(findings).items() if label in labels]
    return translation | {"program": "\n".join(program), "faults": "\n".join(faults) or "none"}


def _by_label(lines: Sequence[str]) -> dict[str, str]:
    return {label: text for label, _, text in (line.partition(". ") for line in lines)}


def _wording(demo: Mapping[str, Any]) -> Pair | None:
    """A reading that could leave out words of its sentence, as a formula. The reader needs no other."""
    taught = _TAUGHT.fullmatch(demo["reading"])
    if not taught:
        return None
    subject, first, second = taught[1].lower(), taught[2], taught[3]

    def atoms(qualities: str) -> str:
        return " ∧ ".join(f"{word.capitalize()}({subject})" for word in re.findall(r"\bis (\w+)", qualities))

    return demo["sentence"], f"∀x ({atoms(first)} → {atoms(second)})" if second else atoms(first)
