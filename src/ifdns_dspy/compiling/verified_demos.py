"""The optimizer for `CheckedIFDNS`: it keeps translations that a proof of the gold answer has confirmed."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import chain, zip_longest
from typing import Any

import dspy
from dspy.teleprompt import Teleprompter
from tqdm import tqdm

from ifdns_dspy.checked.program import CheckedIFDNS
from ifdns_dspy.checked.symbolize import Symbolize
from ifdns_dspy.english.lexicon import normalize
from ifdns_dspy.errors import InputError, ModelError
from ifdns_dspy.evaluation.metrics import accuracy
from ifdns_dspy.pipeline.program import adopt, progress
from ifdns_dspy.translation.gold import formula_pairs, gold_demo
from ifdns_dspy.translation.sentence.analogy import Analogies, reading_for
from ifdns_dspy.translation.sentence.demos import Pair, shape
from ifdns_dspy.translation.verified import VerifiedPredictor

Demo = dict[str, Any]

DEMOS_PER_SHAPE = 2


class VerifiedDemos(Teleprompter):
    """Adds demos to both translators of a `CheckedIFDNS`, from questions and answers alone.

    The program runs on each training question. If it proves the gold answer, every translation that the proof used is
    kept. An example with `formulas` gives those instead and costs no model call, unless `use_gold` is off.

    Args:
        teacher_settings: DSPy settings for those runs, such as `{"lm": larger_model}`. A teacher's formulas become
            readings for a student that translates by sentence.
        max_sentences: The size of the pool of sentence demos. Each new shape comes before a second of any shape.
        max_passages: The size of the pool of passage demos.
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
        by_sentence, by_passage = symbolize.by_sentence.translate, symbolize.by_passage.translate
        demos = []
        for example in tqdm(trainset, desc="compiling", unit="question", disable=None):
            gold = gold_demo(example) if self.use_gold else None
            demos += [gold] if gold else self._verified(teacher or student, example)
        passages = by_passage.complete_demos(demos)
        pairs = [(demo["sentence"], demo["reading"]) for demo in by_sentence.complete_demos(demos)]
        pairs += [(normalize(text), reading_for(text, formula)) for text, formula in formula_pairs(passages)]
        kept = _varied_pairs((sentence, reading) for sentence, reading in pairs if reading)[: self.max_sentences]
        by_sentence.demos += [{"sentence": sentence, "reading": reading} for sentence, reading in kept]
        by_passage.demos += _varied_passages(passages, self.max_passages)
        compiled._compiled = True
        return compiled

    def _verified(self, teacher: CheckedIFDNS, example: dspy.Example) -> list[Demo]:
        try:
            with dspy.context(**self.teacher_settings, trace=[]):
                result = teacher(**example.inputs())
                trace = dspy.settings.trace
        except ModelError as error:
            if not error.transient:
                raise
            progress.warning("a training question was skipped: %s", error)
            return []
        if not self.metric(example, result):
            return []
        return next((traced.verified for who, _, traced in trace if isinstance(who, VerifiedPredictor)), [])


def _varied_pairs(pairs: Iterable[Pair]) -> list[Pair]:
    """Each sentence with its commonest reading: first those that teach a wording, then the shapes in turn."""
    commonest: dict[str, str] = {}
    for (sentence, reading), _ in Counter(pairs).most_common():
        commonest.setdefault(sentence, reading)
    analogies, wordings = Analogies(), []
    by_shape: dict[tuple[str, ...], list[Pair]] = defaultdict(list)
    for pair in commonest.items():
        if pair[1] in (vouched for _, vouched in analogies.of(pair[0])):
            continue
        (wordings if analogies.add(pair) else by_shape[shape(pair[0])]).append(pair)
    in_turn = zip_longest(*(alike[:DEMOS_PER_SHAPE] for alike in by_shape.values()))
    return [*wordings, *filter(None, chain.from_iterable(in_turn))]


def _varied_passages(demos: Sequence[Demo], count: int) -> list[Demo]:
    """Up to `count` demos, each time the one with the most sentence shapes that are not yet covered."""
    shapes = [{shape(normalize(text)) for text, _ in formula_pairs([demo])} for demo in demos]
    kept = []
    while len(kept) < count and any(shapes):
        best = max(range(len(demos)), key=lambda index: len(shapes[index]))
        kept.append(demos[best])
        shapes = [others - shapes[best] for others in shapes]
    return kept
