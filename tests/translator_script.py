"""A scripted translator, critic and reviser for `CheckedIFDNS`. The critic passes the probe."""

import re

import dspy
from mocks import Script, always, scripted_lm

from ifdns_dspy import CheckedIFDNS
from ifdns_dspy.checked.critic import Critique
from ifdns_dspy.checked.probes import PROBES
from ifdns_dspy.checked.review import Revise
from ifdns_dspy.checked.translator import Translate
from ifdns_dspy.evidence.records import METRICS

FULL_MARKS = dict.fromkeys(METRICS, 5)
PLANTED = {probe.text: probe.planted for probe in PROBES}


def critic(objections=None):
    """It objects to each line that holds a key of `objections`."""

    def criticise(inputs):
        faults = [f"L{line}: wrong" for line in PLANTED.get(inputs["text"], ())]
        for number, line in re.findall(r"^L(\d+) (.*)", inputs["program"], re.M):
            faults += [f"L{number}: {why}" for part, why in (objections or {}).items() if part in line]
        return {"faults": "\n".join(faults) or "none", "scores": FULL_MARKS | ({"faithfulness": 2} if faults else {})}

    return criticise


def translator_script(program, objections=None, changes=("none",), guess="true"):
    """`program` is a text or a function of the inputs. `changes` are the reviser's, in turn."""
    replies = {
        Translate: (lambda inputs: {"program": program(inputs)}) if callable(program) else {"program": program},
        Critique: critic(objections),
        Revise: [{"changes": each, "declined": "It is right." if each == "none" else "none"} for each in changes],
    }
    return Script(replies, always(guess))


def from_table(formulas):
    """A translator that looks up each clause that is wanted, and the question."""

    def translate(inputs):
        clauses = re.findall(r"^\[(\d+)\] (?:#+ |[\d.]+ )?(.*)", inputs["text"], re.M)
        wanted = re.search(r"need lines: ([\d, ]+)", inputs["question"])
        lines = [
            formulas[text].format(n=number, before=int(number) - 1)
            if "{n}" in formulas[text]
            else f"{number}: {formulas[text]}"
            for number, text in clauses
            if text in formulas and (not wanted or number in wanted[1].split(", "))
        ]
        question = inputs["question"].partition("\n")[0]
        return "\n".join([*lines, *([f"ask {formulas[question]}"] if question in formulas else [])]) or "# nothing"

    return translate


def run(script, context, question, program=None, **inputs):
    with dspy.context(lm=scripted_lm(script)):
        return (program or CheckedIFDNS(granularity="passage", guess=False))(
            context=context, question=question, **inputs
        )


def critiques(script):
    """The critic's calls, less the probe."""
    return [call for call in script.to(Critique) if call.inputs["text"] not in PLANTED]
