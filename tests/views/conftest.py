import shutil

import pytest

from ifdns_dspy import Rulebook

# A small policy with one of each thing that a page has to show.
POLICY = """\
@input Member(x): x is a member
@input Student(x): x is a student
@input Carer(x): x is a carer
@input age(x) -> whole: the age of x
@input debt(x) -> number dollars: the debt of x
@input weight(x) -> number kg: the weight of x
@word Suspended(x): x is suspended
@word MayBorrow(x): x may borrow hand tools
@word Reduced(x): x pays the reduced fee
@word postage(x) -> number dollars: the postage for x
@type Branch = north, south
@none  # Welcome to the tool library.
∀x (Member(x) ∧ debt(x) > 20 → Suspended(x))  # Members who owe more than $20 are suspended.
  @clause 1.4
∀x (Suspended(x) → ¬MayBorrow(x))  # Nobody who is suspended may borrow tools.
  @clause 1.5
∀x ((Student(x) ∧ age(x) < 26) ∨ Carer(x) → Reduced(x))  # Students under 26 and carers pay the reduced fee.
  @clause 2.1
∀x (Carer(x) → MayBorrow(x))  # Carers may always borrow tools.
  @clause 3.1
∀x (weight(x) < 5 → postage(x) = 3)  # Parcels under 5 kg cost $3 to post.
  @clause 4.1
∀x (weight(x) > 5 → postage(x) = 8)  # Heavier parcels cost $8.
  @clause 4.2
?  # Hardship cases are decided by the board.
  @clause 5.1
@assume only Reduced  # the clause lists every ground
@expect false: MayBorrow(dee) given Member(dee); debt(dee) = 25
"""


@pytest.fixture(scope="session")
def book():
    return Rulebook.parse(POLICY)


@pytest.fixture(scope="session")
def rulings():
    settled = Rulebook.parse(POLICY.replace("?  # Hardship", "@none  # Hardship").replace("  @clause 5.1\n", ""))
    return {
        "proof": settled.prove("MayBorrow(dee)", ["Member(dee)", "debt(dee) = 25"]),
        "conditional": settled.prove("Reduced(dee)", ["Student(dee)", "age(dee) = 30", "¬Carer(dee)"]),
        "unknown": settled.prove("Reduced(dee)", ["Student(dee)"]),
    }


@pytest.fixture(scope="module")
def page():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("Chromium is not installed")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium).new_page()
