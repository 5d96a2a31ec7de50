"""The solver's evidence that is not a proof, in English."""

from collections.abc import Sequence

from ifdns_dspy.english.wording import English
from ifdns_dspy.logic import Formula, Outcome

_MOST_FACTS = 12
_MOST_ARRANGED = 60


def explained(outcome: Outcome, english: English) -> list[str]:
    """What `Outcome.explanation` says in notation, apart from the inputs that it needs."""

    def listed(facts: Sequence[Formula], most: int = _MOST_FACTS) -> str:
        more = [f"and {len(facts) - most} more"] if facts[most:] else []
        return "; ".join([*map(english.part, facts[:most]), *more]) or "nothing else holds"

    holds, fails = outcome.holds, outcome.fails
    lines = [f"No verdict within {outcome.limit}."] if outcome.limit else []
    lines += [f"No value can be given to {english.term(term)}." for term in outcome.undefined]
    if holds and fails:
        lines.append(f"It would be true in a case like this: {listed(holds.apart_from(fails))}.")
        lines.append(f"It would be false in a case like this: {listed(fails.apart_from(holds))}.")
    elif holds:
        lines.append(f"It holds in this arrangement: {listed(holds.literals, _MOST_ARRANGED)}.")
    if outcome.cycle:
        lines.append(f"These depend on their own negation, in a cycle: {listed(outcome.cycle)}.")
    for unmet in outcome.unmet:
        lines.append(f"That {english.part(unmet.conclusion)} would follow from this: {listed(unmet.conditions)}.")
    if outcome.verdict == "unknown" and not lines:
        lines.append("No rule concludes the claim or its negation.")
    return lines
