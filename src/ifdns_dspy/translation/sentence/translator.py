"""The Signatures and the Module for translating one sentence at a time."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from os.path import commonprefix
from typing import Any

import dspy
from dspy.adapters import Prompt
from dspy.lm15 import Message

from ifdns_dspy.english.lexicon import normalize
from ifdns_dspy.models.kinds import is_embedded, needs_schema
from ifdns_dspy.pipeline.predictor import Demo, Predictor
from ifdns_dspy.translation.reading import NO_LOGIC, Finding, Misreading, Reading
from ifdns_dspy.translation.sentence.analogy import Analogies, reading_for
from ifdns_dspy.translation.sentence.demos import DemoPool, Pair, preset_pairs, shape
from ifdns_dspy.translation.sentence.grammar import sentence_grammar
from ifdns_dspy.translation.sentence.notation import read_notation
from ifdns_dspy.translation.sentence.outline import outline
from ifdns_dspy.translation.sentence.verify import Departure, verifier
from ifdns_dspy.translation.verified import VerifiedPredictor

DEMOS_SHOWN = 4
MAX_READING_TOKENS = 250
UNPARSED = "(a reply that could not be parsed)"


class TranslateSentence(dspy.Signature):
    """Rewrite each sentence as keywords and [subject: phrase] clauses, keeping its words in order. x is anyone."""

    sentence: str = dspy.InputField()
    reading: str = dspy.OutputField(desc=f"in the notation of the examples, or {NO_LOGIC} if nothing is stated")


class ReviseSentence(dspy.Signature):
    """Correct a faulty reading of a sentence. Keep the sentence's words in order, in [subject: phrase] clauses joined
    by the keywords all, no, some, only, if, only if, iff, unless, except, who, then, and, or, nor. x is anyone; a
    clause without a subject keeps the last one."""

    sentence: str = dspy.InputField()
    draft: str = dspy.InputField()
    feedback: str = dspy.InputField()
    revised: str = dspy.OutputField()


REVISIONS = (
    {
        "sentence": "Tenants with a garden pay more.",
        "draft": "[Tenants: is with garden] then [pay more]",
        "feedback": "the reading departs from the sentence at the end of `[`",
        "revised": "all [x: is Tenants] who [is with garden] then [pay more]",
    },
)


class CompletionAdapter(dspy.Adapter):
    """Plain few-shot completion, a line per field. A small model follows its demos better so than in a chat."""

    def format(self, signature: type[dspy.Signature], demos: list[dict[str, Any]], inputs: dict[str, Any]) -> Prompt:
        def lines(values: Mapping[str, Any], names: Mapping[str, Any]) -> str:
            return "".join(f"{values[name]}\n".replace("<|", "< |") for name in names)

        blocks = [f"{signature.instructions}\n", *(lines(demo, signature.fields) for demo in demos)]
        return Prompt(messages=(Message.user("\n".join([*blocks, lines(inputs, signature.input_fields)])),))

    def parse(self, signature: type[dspy.Signature], completion: str) -> dict[str, Any]:
        return dict.fromkeys(signature.output_fields, completion.strip())


class NearestDemos(VerifiedPredictor):
    """Shows the demos nearest in shape, from a pool of the compiled demos and the presets."""

    def compiled_pairs(self, taught: Iterable[tuple[str, str]] = ()) -> list[Pair]:
        """The compiled demos, and readings for the formulas in `taught` whose sentences they lack."""
        pairs = [(demo["sentence"], demo["reading"]) for demo in self.compiled_demos()]
        known = dict(pairs)
        derived = [(normalize(t), reading_for(t, formula)) for t, formula in taught if normalize(t) not in known]
        return list(dict.fromkeys([*pairs, *((text, reading) for text, reading in derived if reading)]))

    def choose_demos(self, inputs: Mapping[str, Any]) -> Sequence[Demo]:
        return _as_demos(DemoPool(self.compiled_pairs()).nearest(inputs["sentence"], DEMOS_SHOWN))

    def choose_adapter(self, lm: dspy.BaseLM) -> dspy.Adapter:
        return CompletionAdapter() if needs_schema(lm) else super().choose_adapter(lm)


class SentenceTranslator(dspy.Module):
    """The predictors for a small model."""

    def __init__(self) -> None:
        super().__init__()
        self.translate = NearestDemos(TranslateSentence, _as_demos(preset_pairs()))
        self.revise = Predictor(ReviseSentence, REVISIONS)


class SentenceTranslation:
    """One passage's use of a `SentenceTranslator`: a model call for each distinct sentence.

    Names are made of a sentence's own words, so equal words give equal names, and no vocabulary is passed along.
    """

    word_for_word = True

    def __init__(self, predictors: SentenceTranslator, taught: Iterable[tuple[str, str]] = ()) -> None:
        self.predictors = predictors
        compiled = predictors.translate.compiled_pairs(taught)
        self.pool = DemoPool(compiled)
        self.analogies = Analogies(compiled)
        lm = predictors.translate.lm or dspy.settings.lm
        self.has_grammar, self.is_embedded = needs_schema(lm), is_embedded(lm)

    def translate(self, readings: Sequence[Reading]) -> list[Reading]:
        distinct = {reading.text: reading for reading in readings}
        by_shape = sorted(distinct.values(), key=lambda reading: shape(normalize(reading.text)))
        done = {reading.text: self._attempt(reading) for reading in by_shape}
        return [replace(done[reading.text], label=reading.label, role=reading.role) for reading in readings]

    def revise(self, faulty: Sequence[Reading], others: Sequence[Reading]) -> list[Reading]:
        """A small model gets its feedback as a grammar without the wrong turns that it has taken so far."""
        redo = self._attempt if self.has_grammar else self._revised
        return [redo(reading) if reading.ruled_out else reading for reading in faulty]

    def review(self, readings: Sequence[Reading]) -> list[Finding | None]:
        """A second look: a reading stands unless a translation with other demos passes the checks and differs."""
        disagreement = Finding("faithfulness", "a second translation, with other examples, reads it differently")
        firsts = [self._examine(reading, reading.written).formula for reading in readings]
        seconds = [self._attempt(reading, skip=DEMOS_SHOWN).formula for reading in readings]
        return [
            None if second in (first, None) else disagreement for first, second in zip(firsts, seconds, strict=True)
        ]

    def demos_from(self, readings: Sequence[Reading]) -> list[dict[str, Any]]:
        return _as_demos([(normalize(reading.text), reading.written) for reading in readings])

    def _attempt(self, reading: Reading, skip: int = 0) -> Reading:
        sentence = normalize(reading.text)
        alike = dict(self.analogies.of(sentence))
        if not alike and not verifier(sentence).can_accept:  # No reply could pass, so a call would be wasted.
            return self._examine(reading, "" if _states_something(sentence) else NO_LOGIC)
        config: dict[str, Any] = {}
        if self.has_grammar:
            grammar = sentence_grammar(outline(sentence), reading.ruled_out, sorted(set(alike.values())))
            if not grammar:
                return reading
            config = {"grammar": grammar}
            config = {"completion": True, **config} if self.is_embedded else {"extra_body": config}
            config["max_tokens"] = MAX_READING_TOKENS
        demos = _as_demos(list(alike)[:1] or self.pool.nearest(sentence, DEMOS_SHOWN, skip))
        try:
            written = self.predictors.translate(sentence=sentence, demos=demos, config=config).reading
        except dspy.AdapterParseError:
            written = UNPARSED
        return self._examine(reading, written)

    def _revised(self, reading: Reading) -> Reading:
        feedback = "; ".join(finding.message for finding in reading.findings)
        revision = self.predictors.revise(sentence=normalize(reading.text), draft=reading.written, feedback=feedback)
        return self._examine(reading, revision.revised)

    def _examine(self, reading: Reading, written: str) -> Reading:
        sentence, written = normalize(reading.text), written.strip()
        fresh = replace(reading.blank(), written=written, ruled_out=reading.ruled_out)
        if written.lower() == NO_LOGIC and not _states_something(sentence):
            return fresh
        vouched = [text for _, text in self.analogies.of(sentence)]
        if not vouched and not verifier(sentence).can_accept:
            message = "its wording is beyond sentence-by-sentence translation; reword it as a plain rule or fact"
            return fresh.unusable(Finding("clarity", message))
        try:
            if vouched and written not in vouched:
                raise Departure(written[: len(commonprefix([written, vouched[0]])) + 1])
            meaning = read_notation(written if vouched else verifier(sentence).accept(written))
        except Misreading as error:
            wrong_turn = error.prefix if isinstance(error, Departure) and error.prefix != written else f"{written}\n"
            return replace(fresh, ruled_out=(*reading.ruled_out, wrong_turn)).unusable(error.finding)
        return replace(fresh, formula=meaning.formula, plain=meaning.plain, opaque=meaning.opaque)


def _as_demos(pairs: Sequence[Pair]) -> list[dict[str, Any]]:
    return [{"sentence": sentence, "reading": reading} for sentence, reading in pairs]


def _states_something(sentence: str) -> bool:
    """False for a title or a greeting: a few English words with no verb and no logical word."""
    words = outline(sentence)
    has_verb = any(words.starts_verb(at, plural=False) for at in range(1, len(words.words)))
    has_logic = any(words.cues(at) - {",", "and"} or words.has(at, "is", "are", "do") for at in range(len(words.gaps)))
    is_title = sentence.isascii() and not sentence.endswith((".", "?")) and len(words.words) <= 6
    return has_logic or has_verb or not (is_title or not words.words)
