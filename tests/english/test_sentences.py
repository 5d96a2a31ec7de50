"""The English that the reader accepts, and the formulas that it writes."""

import random
import re

import pytest
from support import ROOT

from ifdns_dspy.documents.clauses import split_clauses
from ifdns_dspy.english.reader import read_clauses
from ifdns_dspy.logic import parse

READ = """
Ann is a senior clerk. | SeniorClerk(ann)
Ann has no debts. | ¬HasDebt(ann)
Ann does not own a car or a bike. | ¬(OwnsCar(ann) ∨ OwnsBike(ann))
Ann is careful but not quick. | Careful(ann) ∧ ¬Quick(ann)
Ann either walks to work or takes the tram, but not both. | WalksToWork(ann) ⊕ TakesTram(ann)
Neither Ann nor Bob is a member. | ¬Member(ann) ∧ ¬Member(bob)
Ann lived in Hull. | DidLiveInHull(ann)
Ann saw a fox. | DidSeeFox(ann)
Members rent a van. | ∀x (Member(x) → RentsVan(x))
Hens do lay eggs. | ∀x (Hen(x) → LaysEgg(x))
Ann has lived in Hull. | HasLivedInHull(ann)
Ann will be a judge. | WillBeJudge(ann)
Ann pays $1,200.50. | pay_dollar(ann) = 1200.5
Ann is paid $40. | paid_dollar(ann) = 40
Ann paid $40. | did_pay_dollar(ann) = 40
Ann leaves 2 hours before noon. | leave_hour_before_noon(ann) = 2
Ann is in class 4. | InClass4(ann)
Ann's balance is at most 800. | balance(ann) ≤ 800
Ann's passport is valid. | PassportIsValid(ann)
James can swim. | CanSwim(james)
The night guard does not watch the yard. | ¬WatchesYard(nightGuard)
If it snows, the fair is closed. | Snows → Closed(fair)
Glorps are not fendles. | ∀x (Glorp(x) → ¬Fendle(x))
Wet, heavy things are slow. | ∀x (Wet(x) ∧ Heavy(x) → Slow(x))
Cooks and porters get lunch. | ∀x (Cook(x) ∨ Porter(x) → GetsLunch(x))
No cadet who is under 16 may drive. | ∀x (Cadet(x) ∧ age(x) < 16 → ¬CanDrive(x))
Some nurses are not drivers. | ∃x (Nurse(x) ∧ ¬Driver(x))
Guests must not dive unless they are supervised. | ∀x (Guest(x) ∧ ¬Supervised(x) → ¬CanDive(x))
Pilots must be over 21. | ∀x (Pilot(x) → MustBeOver21(x))
Pilots need not wear a cap. | ∀x (Pilot(x) → ¬MustWearCap(x))
Riders aged 60 or over pay half fare. | ∀x (Rider(x) ∧ age(x) ≥ 60 → PaysHalfFare(x))
Crates heavier than 90 kg need a hoist. | ∀x (Crate(x) ∧ weigh_kg(x) > 90 → NeedsHoist(x))
A runner is seeded if they are between 18 and 40. | ∀x (Runner(x) ∧ age(x) ≥ 18 ∧ age(x) ≤ 40 → Seeded(x))
A pupil graduates only if the pupil passes the exam. | ∀x (Pupil(x) ∧ Graduates(x) → PassesExam(x))
You must be 16 to drive a moped. | ∀x (CanDriveMoped(x) → age(x) ≥ 16)
No one may dive without a partner. | ∀x (¬HasPartner(x) → ¬CanDive(x))
If someone calls the clerk then the clerk is busy. | ∀x (CallsClerk(x) → Busy(clerk))
"""

# Each sentence, and the word at which reading stops.
REFUSED = """
Hens lay eggs. | lay
Managers usually get a car. | usually
Ann is late because the bus broke down. | because
Ann says Bob is a cheat. | is
Guests complained. | Guests
A guest is outside. | A
Most tenants pay rent. | tenants
All tenants are not owners. | not
Members may swim or row. | or
Guests cannot drink and drive. | and
Ann is a cook or a porter and a guide. | and
Senior cooks and porters get lunch. | porters
Anyone who bends or breaks a key pays a fine. | bends
Tenants may keep cats if they are quiet. | they
You win only if you finish in 5 minutes. | 5
The bus leaves only if someone is aboard. | someone
If a flight is late, passengers get a meal. | passengers
Ann and Bob weigh 150 kg. | 150
Ann may be a spy. | may
Pilots agree to train and have a medical. | have
Ann is said to be rich and famous. | famous
Anyone who is never late gets a prize. | never
"""


def read(text, literal=False):
    return read_clauses(split_clauses(text), literal=literal)


def table(text):
    return [line.split(" | ") for line in text.strip().splitlines()]


@pytest.mark.parametrize(("sentence", "formula"), table(READ))
def test_reads(sentence, formula):
    [entry] = read(sentence)
    assert (entry.formula, entry.reasons) == (parse(formula), ())


@pytest.mark.parametrize(("sentence", "word"), table(REFUSED))
def test_refuses_and_says_where(sentence, word):
    [entry] = read(sentence)
    assert entry.is_open
    assert entry.reasons[0].startswith(f'reading stopped at "{word}": ')


def test_the_manual_shows_what_is_written():
    rows = re.findall(r"^\| ([^|`]+\.) \| `([^`]+)` \|$", (ROOT / "docs" / "reader.md").read_text("utf-8"), re.M)
    assert len(rows) > 20
    assert [str(read(sentence)[-1].formula) for sentence, _ in rows] == [formula for _, formula in rows]


def test_an_exception_is_folded_into_its_rule_and_cited_with_it():
    rule, denial = read("Workers get a bonus. But interns do not.")
    assert (rule.formula, rule.numbers) == (parse("∀x (Worker(x) ∧ ¬Intern(x) → GetsBonus(x))"), (1, 2))
    assert denial.formula == parse("∀x (Intern(x) → ¬GetsBonus(x))")


def test_a_list_of_conditions_needs_its_and_or_its_or():
    [joined] = read("You can enrol if you are:\n- a nurse, or\n- a carer")
    assert (joined.formula, joined.numbers) == (parse("∀x (Nurse(x) ∨ Carer(x) → CanEnrol(x))"), (1, 2, 3))
    assert all(entry.is_open for entry in read("You can enrol if you are:\n- a nurse\n- a carer"))


@pytest.mark.parametrize(
    "text",
    [
        "# Night shift\n\nPorters get a taxi.\n\n# Facts\n\nAnn is a porter.",
        "# Draft rules\n\nPorters get a taxi.",
        "Rumours:\n- Porters get a taxi.",
        "> Porters get a taxi.",
    ],
)
def test_a_scoped_sentence_is_open_with_its_draft(text):
    [entry] = [entry for entry in read(text) if entry.sentence == "Porters get a taxi."]
    assert (entry.formula, entry.draft) == (None, "∀x (Porter(x) → GetsTaxi(x))")


@pytest.mark.parametrize("title", ["Harbour Rowing Club", "Rules of the rowing club", "Taxis", "Facts"])
def test_a_title_that_limits_nothing_has_no_logic(title):
    heading, rule = read(f"# {title}\n\nPorters get a taxi.")
    assert heading.no_logic and rule.formula == parse("∀x (Porter(x) → GetsTaxi(x))")


def test_any_jumble_of_words_is_read_or_refused_and_every_clause_is_covered():
    generator = random.Random(0)
    sentences = [row[0].split() for row in table(READ) + table(REFUSED)]
    words = [word for sentence in sentences for word in sentence]
    for _ in range(2000):
        jumble = list(generator.choice(sentences))
        place = generator.randrange(len(jumble))
        jumble[place : place + generator.randrange(3)] = generator.sample(words, generator.randrange(2))
        clauses = split_clauses(" ".join(jumble))
        entries = read_clauses(clauses, literal=generator.random() < 0.5)
        assert {number for entry in entries for number in entry.numbers} == {each.number for each in clauses}
        assert all(entry.reasons or entry.no_logic or parse(str(entry.formula)) for entry in entries)


def test_in_an_exercise_not_stops_at_and_only_between_single_words():
    [terse] = read("Ann is not tall and shy.", literal=True)
    [wordy] = read("Ann is not a tall person and kind to animals.", literal=True)
    assert terse.formula == parse("¬Tall(ann) ∧ Shy(ann)")
    assert wordy.reasons
