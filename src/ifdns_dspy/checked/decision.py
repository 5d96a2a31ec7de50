"""From a translation and a query to the answer that the solver finds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from ifdns_dspy.checked.ruling import Ruling
from ifdns_dspy.checked.translation import Translation, states_facts
from ifdns_dspy.evidence.records import Basis
from ifdns_dspy.logic import FragmentError, Term, conjuncts
from ifdns_dspy.logic.formula import TRUE
from ifdns_dspy.logic.items import Entry
from ifdns_dspy.logic.query import Modal, Query

# The verdicts on its formula under which each kind of modal is right.
_FITTING = {"must": {"true"}, "cannot": {"false"}, "could": {"true", "unknown"}, "need-not": {"false", "unknown"}}


@dataclass(frozen=True)
class Decision:
    """What the solver `found`, whether or not that may be called proved, and the `rulings` that it rests on.

    `reasons` say why it found nothing, and `notes` which facts a supposition set aside.
    """

    verdict: str | None
    found: str | None = None
    rulings: Sequence[Ruling] = ()
    reasons: Sequence[str] = ()
    notes: Sequence[str] = ()

    @property
    def basis(self) -> Basis:
        """That of its weakest ruling."""
        bases = {ruling.basis for ruling in self.rulings}
        if self.found is None or "none" in bases:
            return "none"
        return "conditional" if "conditional" in bases else "proof"


def decide(translation: Translation, query: Query, answers: Mapping[str, str], assume: bool = True) -> Decision:
    """`answers` gives the answer that each verdict on a claim stands for. One that it lacks is no answer."""
    if query.problems:
        return Decision("untranslated", reasons=query.problems)
    if query.claim is None and not query.options:
        if translation.objections:
            return Decision("untranslated", reasons=translation.objections)
        return Decision(None, reasons=["The question is not one that deduction settles."])
    try:
        supposing = _supposing(translation, query.supposed)
        if supposing is None:
            return Decision("untranslated", reasons=["It is not clear which facts the question's condition replaces."])
        translation, notes = supposing
        if query.claim is None:
            return replace(_choose(translation, query, assume), notes=notes)
        return replace(_settle(Ruling(translation, query.claim, query.supposed, assume), answers), notes=notes)
    except FragmentError as error:
        return Decision("untranslated", reasons=[f"The solver cannot take {error}."])


def _settle(ruling: Ruling, answers: Mapping[str, str]) -> Decision:
    if ruling.value is not None:
        return Decision(ruling.verdict, ruling.found, [ruling])
    if ruling.verdict == "unknown" and ruling.outcome.limit:
        return Decision("unknown", rulings=[ruling], reasons=["The solver could not tell if the text settles it."])
    if ruling.verdict in answers:
        return Decision(ruling.verdict, answers[ruling.verdict], [ruling])
    if ruling.verdict != "unknown":
        return Decision(ruling.verdict, rulings=[ruling])
    reason = "The text does not fix the value." if isinstance(ruling.claim, Term) else "Neither answer could be proved."
    return Decision("unknown", rulings=[ruling], reasons=[reason])


def _choose(translation: Translation, query: Query, assume: bool) -> Decision:
    """The one option whose modals are all right."""
    fitting: dict[str, list[Ruling]] = {}
    refutations: list[Ruling] = []
    for letter, modals in query.options.items():
        rulings = []
        for modal in modals:
            ruling = Ruling(translation, modal.formula, query.supposed, assume)
            if ruling.verdict in ("contradictory", "timeout"):
                return Decision(ruling.verdict, rulings=[ruling])
            if ruling.verdict == "unknown" and ruling.outcome.limit:
                return Decision("timeout", rulings=[ruling])
            if ruling.verdict not in _FITTING[modal.mode]:
                refutations += [ruling] if _is_possibility(modal) else []
                break
            rulings.append(ruling)
        else:
            fitting[letter] = rulings
    if len(fitting) != 1:
        listed = f"Options {', '.join(fitting)} all fit" if fitting else "No option fits"
        return Decision("unknown", reasons=[f"{listed}, where exactly one should.", *translation.objections])
    ((letter, rulings),) = fitting.items()
    return Decision(rulings[0].verdict, letter, [*rulings, *refutations])


def _is_possibility(modal: Modal) -> bool:
    """Whether it holds for want of a proof. Such an option is singled out by the proofs against the others."""
    return "unknown" in _FITTING[modal.mode]


def _supposing(translation: Translation, supposed: Sequence[Entry]) -> tuple[Translation, list[str]] | None:
    """The translation less each fact that `supposed` contradicts, with a note on each; None if there is a choice."""
    notes = []
    conditions = [entry.formula for entry in supposed if entry.formula is not None]
    while conditions:
        theory = translation.theory
        outcome = theory.prove(TRUE, conditions)
        if outcome.verdict != "contradictory" or max(outcome.support) < len(theory.lines):
            break
        clashing = [theory.lines[index] for index in outcome.support if index < len(theory.lines)]
        facts = [line for line in clashing if isinstance(line, Entry) and not line.assumed and states_facts(line)]
        if len(facts) != 1:
            return None
        (fact,) = facts
        parts = conjuncts(fact.formula or TRUE)
        if len(parts) == 1:
            notes.append(f"The question's condition takes the place of this fact: {fact.text}")
        # A fact of several parts is first taken apart, so that only the part in conflict goes.
        kept = [replace(fact, formula=part) for part in parts] if len(parts) > 1 else []
        items = [new for item in translation.items for new in (kept if item is fact else [item])]
        translation = translation.with_items(items)
    return translation, notes
