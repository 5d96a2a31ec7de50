"""A scripted model for `CheckedIFDNS` in passage mode, which looks each sentence up in a table."""

import dspy
from mocks import Script, always, scripted_lm

from ifdns_dspy import CheckedIFDNS
from ifdns_dspy.evidence.records import METRICS
from ifdns_dspy.translation.passage import CritiqueTranslation, ReviseTranslation, TranslatePassage

FULL_MARKS = dict.fromkeys(METRICS, 5)


def looked_up(table, inputs):
    """A labelled line for each of the prompt's sentences that `table` has."""
    labelled = (line.split(". ", 1) for line in inputs["sentences"])
    return [f"{label}. {table[text]}" for label, text in labelled if table.get(text)]


def passage_script(formulas, revisions=({},), objections=None, guess="unknown"):
    """`revisions` holds each round's corrections, and `objections` the critique's words for some formulas."""

    def critique(inputs):
        drafts = (line.split(". ", 1) for line in inputs["draft"])
        faults = [f"{label}. {objections[formula]}" for label, formula in drafts if formula in (objections or {})]
        return {"scores": FULL_MARKS | {"faithfulness": 2 if faults else 5}, "faults": faults}

    def revision(corrections):
        return lambda inputs: {"revised": looked_up(formulas | corrections, inputs)}

    replies = {
        TranslatePassage: lambda inputs: {"translations": looked_up(formulas, inputs)},
        CritiqueTranslation: critique,
        ReviseTranslation: [revision(corrections) for corrections in revisions],
    }
    return Script(replies, default=always(guess))


def run(script, context, question, program=None, **inputs):
    with dspy.context(lm=scripted_lm(script)):
        return (program or CheckedIFDNS(guess=False))(context=context, question=question, **inputs)


def ask(passage, question, claim, program=None, inputs=None, **replies):
    """The result and the script, for a table of sentences and a question that is translated as `claim`."""
    script = passage_script(passage | (claim if isinstance(claim, dict) else {question: claim}), **replies)
    return run(script, " ".join(passage), question, program, **(inputs or {})), script
