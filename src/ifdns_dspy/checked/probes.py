"""Programs with planted faults, by which a critic is tested. They are model-written."""

from typing import NamedTuple


class Probe(NamedTuple):
    """`planted` holds the numbers of the faulty lines, from 1."""

    text: str
    question: str
    lines: tuple[str, ...]
    planted: frozenset[int]


PROBES = (
    Probe(
        """[1] Anyone aged 16 or over who can swim may hire a canoe.
[2] Only members may hire a sailing boat.
[3] Anyone who may hire a canoe or a sailing boat gets a locker.
[4] Anyone who has paid at least £40 gets a locker too.
[5] Priya is a member, and is 19.
[6] She has paid £25.""",
        "Does Priya get a locker?",
        (
            "1: ∀x (age(x) ≥ 16 ∧ CanSwim(x) → MayHireCanoe(x))",
            "2: ∀x (Member(x) → MayHireSailingBoat(x))",
            "3: ∀x (MayHireCanoe(x) ∨ MayHireSailingBoat(x) → GetsLocker(x))",
            "4: ∀x (paid(x) ≤ 40 → GetsLocker(x))",
            "5: Member(priya) ∧ age(priya) = 19",
            "6: paid(priya) = 25",
            "@assume CanSwim(priya) # most members can swim",
            "ask GetsLocker(priya)",
        ),
        frozenset({2, 4, 7}),
    ),
    Probe(
        """[1] A parcel goes by air if it is urgent and weighs under 5 kg.
[2] A parcel for an island goes by air.
[3] A parcel that goes by air needs a label.
[4] A parcel worth more than $500 needs a label.
[5] The crate is urgent, and is not for an island.
[6] It weighs 12 kg.
[7] It is worth $80.""",
        "Does the crate need a label?",
        (
            "1: ∀x (Urgent(x) ∨ weight(x) < 5 → ByAir(x))",
            "2: ∀x (ForIsland(x) → ByAir(x))",
            "3: ∀x (ByAir(x) → NeedsLabel(x))",
            "4: ∀x (worth(x) > 50 → NeedsLabel(x))",
            "5: Urgent(crate) ∧ ForIsland(crate)",
            "6: weight(crate) = 12",
            "7: worth(crate) = 80",
            "ask NeedsLabel(crate)",
        ),
        frozenset({1, 4, 5}),
    ),
)
