"""The translator's demos: the presets, which are model-written, and those made from known formulas."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from ifdns_dspy.checked.notation import program_lines
from ifdns_dspy.english.lexicon import split_words
from ifdns_dspy.errors import InputError
from ifdns_dspy.logic import parse
from ifdns_dspy.pipeline.problem import asks_for_number

MAX_DEMOS_SHOWN = 3
MAX_DEMO_CHARACTERS = 8_000

Demo = Mapping[str, Any]
Pair = tuple[str, str]  # A sentence and its formula.

POLICY = {
    "text": """[1] You get a free helmet if you are:
[2]   - a student
[3]   - a carer
[4] Tourists do not qualify.
[5] Collect it at the desk.
[6] I'm doing a law degree here in my home town.""",
    "question": "Can I get a helmet?",
    "program": """@input Student: you are a student
@input Carer: you are a carer
@input Tourist: you are a tourist
@input Local: you are in your home town
@word Helmet: you get a free helmet
1-3: Student ∨ Carer → Helmet
4 overrides 1: Tourist → ¬Helmet
6: Student ∧ Local
@assume Local → ¬Tourist # nobody is a tourist at home
@assume only Helmet # no other ground is listed
ask Helmet""",
}
PUZZLE = {
    "text": """[1] Ada, Bo and Cy each speak once, one at a time.
[2] Ada speaks before Bo.""",
    "question": "Which lists all who could speak first?\nA) Ada\nB) Ada, Cy",
    "program": """@type Speaker = ada, bo, cy
@type Turn = 1..3
@word turn(s: Speaker) -> Turn: the turn of s
1: distinct(turn(s) for s in Speaker)
2: turn(ada) < turn(bo)
option A: could turn(ada) = 1; cannot turn(bo) = 1 ∨ turn(cy) = 1
option B: could turn(ada) = 1; could turn(cy) = 1; cannot turn(bo) = 1""",
}
WORD_PROBLEM = {
    "text": """[1] Omar bakes twice as many rolls as Lena each day.
[2] Lena bakes 12 rolls a day.""",
    "question": "How many rolls do they bake in a week?",
    "program": """@word omar -> whole: the rolls that Omar bakes a day
@word lena -> whole: the rolls that Lena bakes a day
1: omar = 2 * lena
2: lena = 12
ask 7 * (omar + lena)""",
}
EXERCISE = {
    "text": """[1] Every cellist either teaches or tours.
[2] No one who tours keeps a pet.
[3] Ines plays the cello and has a cat.""",
    "question": "Ines does not teach.",
    "program": """1: ∀x (Cellist(x) → Teaches(x) ⊕ Tours(x))
2: ∀x (Tours(x) → ¬KeepsPet(x))
3: Cellist(ines) ∧ HasCat(ines)
@assume ∀x (HasCat(x) → KeepsPet(x)) # a cat is a pet
ask ¬Teaches(ines)""",
}
PRESETS = (POLICY, PUZZLE, WORD_PROBLEM, EXERCISE)

_OPTIONS = re.compile(r"^A\) ", re.MULTILINE)
_CLAUSE = re.compile(r"^\[(\d+)\] (.*)", re.MULTILINE)


def preset_for(question: str, presets: Sequence[Demo]) -> Demo:
    """The one preset for this kind of question, since all four would double the prompt."""
    policy, puzzle, word_problem, exercise = presets
    if _OPTIONS.search(question):
        return puzzle
    if asks_for_number(question):
        return word_problem
    return policy if question.endswith("?") or question.startswith("None.") else exercise


def nearest_demos(text: str, demos: Sequence[Demo]) -> list[Demo]:
    """The few that share most words with `text`, the nearest last.

    A pool that fits whole keeps its order, so that every prompt starts alike and a runtime can reuse that start.
    """
    words, room, chosen = set(split_words(text)), MAX_DEMO_CHARACTERS, []
    for demo in sorted(demos, key=lambda demo: len(words.intersection(split_words(demo["text"]))), reverse=True):
        if size_of(demo) <= room and len(chosen) < MAX_DEMOS_SHOWN and demo not in chosen:
            chosen.insert(0, demo)
            room -= size_of(demo)
    return list(demos) if len(chosen) == len(demos) else chosen


def size_of(demo: Demo) -> int:
    return len(demo["text"]) + len(demo["program"])


def with_quotes(demo: Demo) -> dict[str, str]:
    """The demo with each clause, and the question, repeated in a comment above its formula.

    A small model loses its place in a text unless it copies a clause just before it translates it.

    >>> print(with_quotes(demo_of([("Tom is a cat.", "Cat(tom)")], ("Tom purrs.", "Purrs(tom)")))["program"])
    # [1] Tom is a cat.
    1: Cat(tom)
    # question: Tom purrs.
    ask Purrs(tom)
    """
    sentences, lines = dict(_CLAUSE.findall(demo["text"])), []
    for line in program_lines(demo["program"]):
        number = line.partition(":")[0]
        if number in sentences:
            lines.append(f"# [{number}] {sentences[number]}")
        elif line.startswith("ask "):
            lines.append(f"# question: {demo['question'].splitlines()[0]}")
        lines.append(line)
    return {**demo, "program": "\n".join(lines)}


def gold_demo(example: Any) -> dict[str, str] | None:
    """The demo in a data set's row that has `formulas`, from each sentence to its formula. Some may not parse."""
    pairs = []
    for sentence, formula in (example.get("formulas") or {}).items():
        with suppress(InputError):
            pairs.append((sentence, str(parse(str(formula)))))
    question = example.get("question")
    asked = [(sentence, formula) for sentence, formula in pairs if sentence == question]
    return demo_of([pair for pair in pairs if pair not in asked], asked[0] if asked else None) if pairs else None


def demo_of(pairs: Iterable[Pair], asked: Pair | None) -> dict[str, str]:
    """The demo for these sentences and for the question in `asked`. A sentence with no formula is skipped."""
    pairs = list(pairs)
    text = [f"[{number}] {sentence}" for number, (sentence, _) in enumerate(pairs, 1)]
    program = [f"{number}: {formula}" for number, (_, formula) in enumerate(pairs, 1) if formula]
    if asked is None:
        return {"text": "\n".join(text), "question": "None. Translate every clause.", "program": "\n".join(program)}
    return {"text": "\n".join(text), "question": asked[0], "program": "\n".join([*program, f"ask {asked[1]}"])}


def sentence_pairs(demo: Demo) -> Iterator[Pair]:
    """Each sentence of a demo that has just one formula, which cites nothing else."""
    sentences = dict(_CLAUSE.findall(demo["text"]))
    cited = [line.partition(":")[::2] for line in program_lines(demo["program"])]
    uses = [number for numbers, _ in cited for number in re.findall(r"\d+", numbers)]
    for number, formula in cited:
        if number in sentences and uses.count(number) == 1:
            yield sentences[number], formula.strip()
