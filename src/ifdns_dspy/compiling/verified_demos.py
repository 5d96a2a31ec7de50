"""The optimizer for `CheckedIFDNS`: it keeps translations that a proof of the gold answer has confirmed."""

from collections.abc import Callable, Sequence
from itertools import islice
from typing import Any

import dspy
from dspy.teleprompt import Teleprompter
from tqdm import tqdm

from ifdns_dspy.checked.demos import (
    MAX_DEMO_CHARACTERS,
    MAX_DEMOS_SHOWN,
    demo_of,
    gold_demo,
    sentence_pairs,
    size_of,
    with_quotes,
)
from ifdns_dspy.checked.program import CheckedIFDNS
from ifdns_dspy.checked.question import posed
from ifdns_dspy.checked.symbolize import Symbolize
from ifdns_dspy.english.lexicon import split_words
from ifdns_dspy.english.taught import TaughtWordings
from ifdns_dspy.errors import InputError, ModelError
from ifdns_dspy.evaluation.metrics import accuracy
from ifdns_dspy.models.kinds import is_embedded
from ifdns_dspy.pipeline.problem import Problem
from ifdns_dspy.pipeline.program import adopt, progress

Demo = dict[str, Any]


class VerifiedDemos(Teleprompter):
    """Gives a `CheckedIFDNS` demos for its translator and wordings for its reader, from questions and answers alone.

    The program runs on each training question. If it proves the gold answer, its translation is kept. An example with
    `formulas` gives those instead and costs no model call, unless `use_gold` is off.

    If the student translates with a local model, it gets only as many demos as one prompt shows, and they quote their
    clauses.

    Args:
        teacher_settings: DSPy settings for those runs, such as `{"lm": larger_model}`.
        max_sentences: The most wordings that the reader is taught.
        max_passages: The size of the translator's pool of demos.
    """

    def __init__(
        self,
        metric: Callable[..., Any] = accuracy,
        teacher_settings: dict[str, Any] | None = None,
        use_gold: bool = True,
        max_sentences: int = 1_000,
        max_passages: int = 16,
    ) -> None:
        super().__init__()
        self.metric = metric
        self.teacher_settings = teacher_settings or {}
        self.use_gold = use_gold
        self.max_sentences = max_sentences
        self.max_passages = max_passages

    def compile(  # pyright: ignore[reportIncompatibleMethodOverride]
        self, student: CheckedIFDNS, *, trainset: Sequence[dspy.Example], teacher: CheckedIFDNS | None = None
    ) -> CheckedIFDNS:
        """A compiled copy of `student`. `teacher` runs in its place if given."""
        compiled: Any = adopt(student)
        symbolize = getattr(compiled, "symbolize", None)
        if not isinstance(symbolize, Symbolize):
            raise InputError("verified demos are for the method checked; choose another optimizer")
        demos = []
        for example in tqdm(trainset, desc="compiling", unit="question", disable=None):
            gold = gold_demo(example) if self.use_gold else None
            found = [gold] if gold else self._verified(teacher or student, example)
            demos += [_as_posed(demo, example) for demo in found]
        taught = TaughtWordings(symbolize.wordings.pairs)
        pairs = dict.fromkeys(pair for demo in demos for pair in sentence_pairs(demo))
        symbolize.wordings.pairs += islice((pair for pair in pairs if taught.add(*pair)), self.max_sentences)
        translate = symbolize.translator.translate
        if symbolize.may_use_model() and is_embedded(translate.model()):
            translate.demos += _for_local_model(demos, self.max_passages)
        else:
            translate.demos += _varied(demos, self.max_passages)
        compiled._compiled = True
        return compiled

    def _verified(self, teacher: CheckedIFDNS, example: dspy.Example) -> list[Demo]:
        """No guess is made, since none would be kept."""
        problem = Problem.of(**example.inputs())
        try:
            with dspy.context(**self.teacher_settings, trace=[]):
                staged = teacher.run_stages(problem)
                trace = dspy.settings.trace
        except ModelError as error:
            if not error.transient:
                raise
            progress.warning("a training question was skipped: %s", error)
            return []
        result = teacher.without_guessing(staged)
        if result.answer is None or not result.proof or not self.metric(example, result):
            return []
        if result.translator == "reader":
            return _read_demo(result.readings)
        written = staged["symbolize"].traced
        return [{**inputs, "program": out.program} for _, inputs, out in trace if any(out is each for each in written)]


def _read_demo(readings: Sequence[Any]) -> list[Demo]:
    """The reader's translation as a demo for a model, if it is of a claim."""
    stated = [(each["text"], each["formula"] or "") for each in readings if each["role"] in ("premise", "given")]
    return [demo_of(stated, (each["text"], each["formula"])) for each in readings if each["role"] == "claim"]


def _as_posed(demo: Demo, example: dspy.Example) -> Demo:
    """The demo with its question as the translator gets it, which says how the text is to be taken."""
    if demo["question"] != example.question:
        return demo
    return demo | {"question": posed(Problem.of(**example.inputs()))}


def _for_local_model(demos: Sequence[Demo], count: int) -> list[Demo]:
    """Few enough to be in every prompt, which the runtime then reads only once."""
    quoted = [with_quotes(demo) for demo in demos]
    short = [demo for demo in quoted if size_of(demo) <= MAX_DEMO_CHARACTERS // MAX_DEMOS_SHOWN]
    return _varied(short or quoted, min(count, MAX_DEMOS_SHOWN))


def _varied(demos: Sequence[Demo], count: int) -> list[Demo]:
    """Up to `count` demos, each time the one with the most words that are not yet covered."""
    words = [set(split_words(demo["text"])) for demo in demos]
    kept = []
    while len(kept) < count and any(words):
        best = max(range(len(demos)), key=lambda index: len(words[index]))
        kept.append(demos[best])
        words = [others - words[best] for others in words]
    return kept
