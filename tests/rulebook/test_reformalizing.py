"""Formalizing when replies go wrong, and again after the text, the file or the translator has changed."""

import re
from random import Random

import dspy
import pytest
from mocks import scripted_lm
from translator_script import FULL_MARKS, PLANTED, translator_script

from ifdns_dspy import CheckedIFDNS, Rulebook
from ifdns_dspy.checked import translator
from ifdns_dspy.checked.critic import Critique
from ifdns_dspy.checked.translator import Translate
from ifdns_dspy.documents.clauses import split_clauses
from ifdns_dspy.errors import InputError

CLUB = "Guides row. Cooks eat. Pilots steer."
ROW, EAT, STEER = "1: Guide → Rows", "2: Cook → Eats", "3: Pilot → Steers"


def formalized(text, script, previous=None):
    """The rulebook after a trip through its file. With no `script`, the reader translates."""
    script = translator_script(script) if isinstance(script, str) else script
    program = CheckedIFDNS(granularity="passage" if script else "sentence")
    with dspy.context(lm=script and scripted_lm(script)):
        book = Rulebook.from_text(text, previous=previous and Rulebook.parse(str(previous)), program=program)
    saved = Rulebook.parse(str(book))
    saved.theory  # noqa: B018
    return saved


def in_use(book):
    return [str(getattr(line, "formula", None) or f"only {line.name}") for line in book.theory.lines]


def criticised(program, critique):
    script = translator_script(program)
    able = script.replies[Critique]
    script.replies[Critique] = lambda inputs: able(inputs) if inputs.get("text") in PLANTED else critique
    return script


@pytest.mark.parametrize("other", ["ask none", "3: Pilot →", "given: Pilot"])
def test_no_other_line_takes_a_wrong_one_past_the_critic(other):
    book = formalized(CLUB, translator_script(f"{ROW}\n2: Eats\n{other}", {"2: Eats": "only cooks do"}))
    assert in_use(book) == ["Guide → Rows"]


def test_each_line_that_a_finding_names_is_open():
    script = criticised(f"{ROW}\n{EAT}\n{STEER}", {"faults": "L1, L3: reversed", "scores": FULL_MARKS})
    assert in_use(formalized(CLUB, script)) == ["Cook → Eats"]


def test_a_finding_with_no_line_unsettles_every_proof():
    script = criticised(ROW, {"faults": "The first formula is reversed.", "scores": FULL_MARKS})
    assert formalized(CLUB, script).prove("Rows", ["Guide"]).basis == "none"


@pytest.mark.parametrize("is_weak", [False, True])
def test_with_no_critique_to_trust_no_rule_or_closure_is_used(is_weak):
    script = criticised(f"{ROW}\n2: @only Rows\n@assume only Rows # none else", "No idea.")
    if is_weak:
        script.replies[Critique] = {"faults": "none", "scores": FULL_MARKS}
    assert in_use(formalized(CLUB, script)) == []


def test_a_line_that_cannot_be_read_stays_with_its_clause():
    book = formalized(CLUB, f"{ROW}\n2: Cook →")
    assert [(entry.sentence, entry.draft) for entry in book.marked] == [("Cooks eat.", "Cook →")]
    assert formalized("Guides row.", "# nothing", book).marked == []


def test_the_clauses_of_a_part_that_failed_are_open(monkeypatch):
    monkeypatch.setattr(translator, "PART_CHARACTERS", 15)
    script = translator_script("")
    replies = {"[1]": {"program": ROW}, "[2]": "<program>A</program><program>B</program>", "[3]": {"program": STEER}}
    script.replies[Translate] = lambda inputs: replies[inputs.get("text", "[2]")[:3]]
    assert [entry.sentence for entry in formalized(CLUB, script).marked] == ["Cooks eat."]


JOINING = "Joiners are adults. Joiners have paid."
ADULT, PAID = "1: Joins → Adult", "2: Joins → Paid"


def test_enough_does_not_outlive_a_requirement_that_is_rejected():
    script = translator_script(f"{ADULT}\n{PAID}\n@assume enough Joins 1,2 # all", {"Paid": "wrong"})
    assert in_use(formalized(JOINING, script)) == ["Joins → Adult"]


def test_a_new_requirement_ends_a_closure_but_not_a_link():
    first = f"{ADULT}\n@assume enough Joins 1 # all\n@assume Retired → Adult # by age"
    book = formalized(JOINING, "2: Joins → Paid ∧ Adult", formalized("Joiners are adults.", first))
    assert sorted(in_use(book)) == ["Joins → Adult", "Joins → Paid ∧ Adult", "Retired → Adult"]


def test_a_stated_closure_goes_with_its_clause_and_no_sooner():
    book = formalized("Guides row. Nobody else does.", f"{ROW}\n2: @only Rows")
    assert "only Rows" in in_use(formalized("Cooks row. Nobody else does.", "1: Cook → Rows", book))
    assert in_use(formalized("Guides row.", "# nothing", book)) == ["Guide → Rows"]


def test_the_models_line_does_not_undo_the_users():
    edited = str(formalized("You may row if you:\n- swim", "1,2: Swims → Rows")).replace("Swims →", "Swims ∧ Fit →")
    book = formalized("You may row if you:\n- swim\n- dive", "1-3: Swims ∨ Dives → Rows", edited)
    assert (in_use(book), book.marked[0].draft) == (["Swims ∧ Fit → Rows"], "Swims ∨ Dives → Rows")


def test_a_line_that_is_sent_again_is_not_doubled():
    book = formalized("Guides row. Cooks eat.", f"{ROW}\n{EAT}", formalized("Guides row.", ROW))
    assert in_use(book) == ["Guide → Rows", "Cook → Eats"]


def test_the_users_exception_is_kept_whole_when_its_rule_goes():
    book = formalized("Guides row. Invalids rest.", f"{ROW}\n2 overrides 1: Ill → ¬Rows")
    book = formalized("Cooks eat. Invalids rest.", "1: Cook → Eats", str(book).replace("Ill →", "Ill ∨ Hurt →"))
    assert [(entry.draft, entry.overrides) for entry in book.marked] == [("Ill ∨ Hurt → ¬Rows", ("sentence-1",))]


def test_an_exception_to_the_users_exception_goes_out_of_use_with_it():
    program = f"{ROW}\n2 overrides 1: Ill → ¬Rows\n3 overrides 2: Keen → Rows"
    edited = str(formalized("Guides row. Invalids rest. Zealots row.", program)).replace("Ill →", "Ill ∨ Hurt →")
    book = formalized("Invalids rest. Zealots row.", "# nothing", edited)
    assert (in_use(book), len(book.marked)) == ([], 2)


def test_the_users_closure_outlives_its_rules():
    book = f"{formalized('Guides row.', ROW)}@assume only Rows\n"
    assert in_use(formalized("Cooks eat.", "1: Cook → Eats", book)) == ["Cook → Eats", "only Rows"]


def test_the_users_exception_to_a_paragraph_keeps_all_its_rules():
    book = str(formalized("1.1 Guides row. Cooks eat.", f"{ROW}\n{EAT}")) + "Ill → ⊤\n  @overrides 1.1\n"
    book = formalized("1.1 Guides row. Cooks eat.\n\n1.2 Dieters fast.", "3 overrides 2: Diets → ¬Eats", book)
    cases = [("Rows", "Ill"), ("Eats", "Ill ∧ ¬Diets"), ("Rows", "¬Ill ∧ Diets")]
    verdicts = [book.prove(claim, ["Guide", "Cook", case]).verdict for claim, case in cases]
    assert verdicts == ["unknown", "unknown", "true"]


def test_the_users_line_is_renumbered_too_unless_the_label_is_theirs():
    edited = str(formalized("1.1 Guides row.\n\n1.2 Cooks eat.", f"{ROW}\n{EAT}")).replace(" →", " ∧ Fit →")
    text = "1.1 Pilots steer.\n\n1.2 Guides row.\n\n1.3 Cooks eat."
    book = formalized(text, "1: Pilot → Steers", edited.replace("@clause 1.2", "@clause meals"))
    assert [rule.label for rule in book.rules] == ["1.1", "1.2", "meals"]


def test_a_readers_line_that_does_not_fit_the_models_types_is_open():
    book = formalized("Ages are bands.", "@type Band = young, old\n@input age(x) -> Band: x's band\n1: age(al) = old")
    book = formalized("Ages are bands. Ann is 20. Ann is a guide.", None, book)
    assert ([entry.sentence for entry in book.marked], in_use(book)[-1]) == (["Ann is 20."], "Guide(ann)")


def test_a_fault_in_the_users_line_is_named_before_any_call():
    script = translator_script(ROW)
    with pytest.raises(InputError, match="line 2"):
        formalized(CLUB, script, "@type Day = mon\n@input day -> Dya: the day\n")
    assert script.calls == []


POST = "Home costs 1. Heavy is over 5 kilos."
POSTAGE = """@type Zone = home, abroad
@input zone -> Zone: where it goes
@input weight -> number kilos: its weight
1: zone = home → fee = 1
2: weight > 5 → Heavy"""
POUNDS = "@input weight -> number pounds: its weight"


def test_a_declaration_follows_the_text():
    program = f"@type Zone = home, abroad, moon\n{POUNDS}\n2: weight > 11 → Heavy\n3: zone = moon → fee = 9"
    book = formalized("Home costs 1. Heavy is over 11 pounds. Moon costs 9.", program, formalized(POST, POSTAGE))
    assert (book.marked, [word.unit for word in book.words if word.unit]) == ([], ["pounds"])
    assert book.prove("fee", ["zone = moon"]).value == 9


def test_a_word_that_is_in_use_keeps_its_unit_and_its_gloss():
    program = f"{POUNDS}\n@input zone -> Zone: the zone\n3: weight < 1 → Light"
    book = formalized(f"{POST} Light is under a pound.", program, formalized(POST, POSTAGE))
    assert [(word.meaning, word.unit) for word in book.words if word.is_input] == [
        ("where it goes", ""),
        ("its weight", "kilos"),
    ]
    assert book.prove("Light", ["weight = 0.9"]).basis == "none"


def faithful(text):
    """A model whose formula for a clause names all that the clause stands under. "Waive 3." overrides "Rule 3."."""
    clauses = split_clauses(text)

    def name(words):
        return "N" + "".join(re.findall(r"\w", words))

    def line(clause):
        context = [*clause.headings, *clause.lead_ins, *clause.columns]
        formula = f"{' ∧ '.join(map(name, context)) or 'Always'} → {name(clause.text)}"
        rules = [
            str(each.number) for each in clauses if each.text == clause.text.replace("Waive", "Rule") != clause.text
        ]
        overrides = f" overrides {','.join(rules)}" if rules else ""
        return f"{clause.number}{overrides}: {formula}"

    def translate(inputs):
        wanted = re.search(r"need lines: ([\d, ]+)", inputs["question"])
        stating = [
            each for each in clauses if each.kind != "heading" and (not each.cells or each.cells != each.columns)
        ]
        new = [each for each in stating if not wanted or str(each.number) in wanted[1].split(", ")]
        return "\n".join(map(line, new)) or "# nothing"

    return translator_script(translate)


def meaning(book):
    """Each formula with its clause's label and the formulas that it overrides."""
    return sorted(
        (
            str(rule.formula),
            "" if rule.label.startswith("sentence-") else rule.label.partition("/")[0],
            sorted(str(other.formula) for other in book.rules if other.label in rule.overrides),
        )
        for rule in book.rules
    )


def brought_up_to_date(before, after):
    book = formalized(after, faithful(after), formalized(before, faithful(before)))
    assert meaning(book) == meaning(formalized(after, faithful(after)))
    script = faithful(after)
    assert (str(formalized(after, script, book)), script.calls) == (str(book), [])


TABLE = "| {} |\n|-|-|\n| a | 1 |\n| b | 2 |\n| a | 1 |\n\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("1. Rule 1.\n2. Rule 2.\n3. Waive 2.", "1. Rule 0.\n2. Rule 1.\n3. Rule 2.\n4. Waive 2."),
        ("1. Rule 1.\n2. Rule 2.\n3. Waive 2.", "1. Rule 2.\n2. Rule 1.\n3. Waive 2."),
        ("1.1 Rule 1.\n\n1.2 Waive 1.", "4.1 Rule 1.\n\n4.2 Waive 1."),
        ("1.1 Rule 1.\n\n1.2 Waive 1.", "1.1 Rule 1. Rule 2.\n\n1.2 Waive 1."),
        ("Rule 1. Rule 2. Waive 1.", "Rule 3. Rule 2. Waive 1. Waive 3."),
        ("# A\nRule 1.\n# B\nWaive 1.", "# C\nRule 1.\n# B\nWaive 1."),
        ("# A\nRule 1.\n# B\nRule 2.", "# A\nRule 1.\n\nRule 2."),
        ("# A\n## Fees\nRule 1.", "# B\n## Fees\nRule 1."),
        ("# A\n## Fees\nRule 1.", "## Fees\nRule 1."),
        ("# A\n## Fees\nRule 1.\n# B\nRule 2.", "# A\n# B\nRule 2.\n## Fees\nRule 1."),
        ("# A\n## Fees\nRule 1.", "## Fees\nRule 1.\n# A"),
        ("Row if:\n- fit\n- tall\n\nSail if:\n- old", "Row if:\n- fit\n\nSail if:\n- tall\n- old"),
        (TABLE.format("Kind | Fee"), TABLE.format("Kind | Refund")),
        (TABLE.format("Kind | Fee"), TABLE.format("Kind | Fee") + TABLE.format("Kind | Refund")),
    ],
)
def test_a_changed_text_means_what_a_fresh_one_does(before, after):
    brought_up_to_date(before, after)


BLOCKS = [
    *(f"Rule {number}." for number in range(3)),
    *(f"N. Rule {number}." for number in range(3, 6)),
    *("# A", "# B", "## C", "Row if:\n- fit\n- tall", "Sail if:\n- tall", "| K | Fee |\n|-|-|\n| a | 1 |\n| a | 1 |"),
]


def edited_at_random(seed):
    chance = Random(seed)
    before = chance.sample(BLOCKS, 6)
    after = list(before)
    for _ in range(chance.randint(1, 2)):
        taken = after.pop(chance.randrange(len(after))) if chance.random() < 0.6 else chance.choice(BLOCKS)
        if chance.random() < 0.7:
            after.insert(chance.randint(0, len(after)), taken)
    numbered = ([block.replace("N.", f"1.{at}") for at, block in enumerate(each, 1)] for each in (before, after))
    return ["\n\n".join(blocks) for blocks in numbered]


@pytest.mark.parametrize("seed", range(15))
def test_random_edits(seed):
    brought_up_to_date(*edited_at_random(seed))
