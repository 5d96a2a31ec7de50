"""Reading the recorded outputs of Logic-LM and LINC: their file layouts and notations, and nothing more."""

import json
import re
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

from ifdns_dspy.documents.files import read_text
from ifdns_dspy.errors import InputError
from ifdns_dspy.pipeline.problem import Problem

MAX_BYTES = 100 << 20

_LINC_LETTERS = {"True": "A", "False": "B", "Uncertain": "C"}
_HEADER = re.compile(r"[#*\s]*(predicate|fact|rule|premise|query|question|conclusion|answer)s?\W*:[*\s]*(.*)", re.I)
_ATOM = re.compile(r"(\w+)\(([^()]*)\)")
_STATED_LETTER = re.compile(r"^\W*([A-C])\b(?! [a-z])|(?:option|answer) is\W*([A-C])\b|\b([A-C])\)")


class Line(NamedTuple):
    """A formula in the product's syntax, unless it is malformed, and the sentence that it quotes, if any."""

    formula: str
    quote: str


class Recording(NamedTuple):
    id: str
    problem: Problem
    label: str
    premises: list[Line]
    claim: str


def read_recordings(path: Path) -> list[Recording]:
    """Logic-LM's `logic_programs`, or the first sample of each row of LINC's raw generations."""
    rows = _rows(path)
    if rows and isinstance(rows[0], list):
        return _linc(rows, path.parent)
    return [_logic_lm(row) for row in rows]


def read_guesses(path: Path) -> dict[str, str | None]:
    """The letter that each recorded chain of thought ends in, by id. Of LINC's ten samples, the commonest."""
    rows = _rows(path)
    if rows and isinstance(rows[0], list):
        return {str(index): _LINC_LETTERS.get(Counter(row).most_common(1)[0][0]) for index, row in enumerate(rows)}
    stated = {row["id"]: _STATED_LETTER.search(row["predicted_answer"]) for row in rows}
    return {key: match and match[match.lastindex or 0] for key, match in stated.items()}


def _rows(path: Path) -> list[Any]:
    try:
        return json.loads(read_text(path, MAX_BYTES))
    except json.JSONDecodeError as error:
        raise InputError(f"{path} is not JSON: {error}") from None


def _logic_lm(row: dict[str, Any]) -> Recording:
    (program,) = row["raw_logic_programs"]
    is_rule_language = ">>>" in program or "$x" in program  # Its rules fire forward only.
    premises, claims, section = [], [], "premise"
    for text in program.splitlines():
        if header := _HEADER.fullmatch(text):
            section, text = header[1].lower(), header[2]
        formula, _, quote = (part.strip() for part in text.partition(":::"))
        if "(" in formula and section not in ("predicate", "answer"):
            line = Line(_from_rule_language(formula) if is_rule_language else formula, quote)
            (premises if section in ("fact", "rule", "premise") else claims).append(line)
    options = [option.partition(") ")[2] for option in row["options"]]
    problem = Problem.of(row["context"], row["question"], options, "open-world" if is_rule_language else "classical")
    return Recording(row["id"], problem, row["answer"], premises, claims[0].formula if claims else "")


def _from_rule_language(text: str) -> str:
    """
    >>> _from_rule_language("Owns($x, Kite, True) && !Tall($x) >>> Calm($x, False)")
    '∀x (Owns(x, Kite) && !Tall(x) → ¬Calm(x))'
    """

    def atom(match: re.Match[str]) -> str:
        *arguments, last = (argument.strip() for argument in match[2].split(","))
        if last not in ("True", "False", "bool", "?") or not arguments:  # The last two ask for the value.
            return match[0]
        return f"{'¬' * (last == 'False')}{match[1]}({', '.join(arguments)})"

    variables = dict.fromkeys(re.findall(r"\$(\w+)", text))
    body = re.sub(r"\bNot\(", "¬(", _ATOM.sub(atom, text)).replace(">>>", "→").replace("$", "")
    return f"{''.join(f'∀{name} ' for name in variables)}({body})" if variables else body


def _linc(rows: list[list[str]], folder: Path) -> list[Recording]:
    """The problems are FOLIO's, so its validation file must lie where the public data has it."""
    folio = read_text(folder.resolve().parents[1] / "folio" / "folio-validation.jsonl", MAX_BYTES).splitlines()
    recordings = []
    for index, (samples, place) in enumerate(zip(rows, _rows(folder / "DERIVED_folio_row_index.json"), strict=True)):
        row = json.loads(folio[place])
        pairs = re.findall(r"^TEXT:\s*(.*)\nFOL:\s*(.*)", samples[0], re.M)
        *premises, claim = [Line(formula.strip(), quote.strip()) for quote, formula in pairs] or [Line("", "")]
        problem = Problem.of("\n\n".join(row["premises"]), row["conclusion"], list(_LINC_LETTERS))
        recordings.append(Recording(str(index), problem, _LINC_LETTERS[row["label"]], premises, claim.formula))
    return recordings
