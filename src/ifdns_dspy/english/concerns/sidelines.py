"""The sentences of ordinary prose that were read but are not in a proof, and whether each may be an exception to it."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Literal

from ifdns_dspy.english.concerns.cases import Case, Part, Said, individuals, properties
from ifdns_dspy.english.dictionary import verb_forms
from ifdns_dspy.english.lexicon import PREPOSITIONS, is_only_a_name, is_plural, lemma, split_words, word_set
from ifdns_dspy.english.marks import SUPPOSED
from ifdns_dspy.english.nouns import is_person
from ifdns_dspy.english.signs import (
    DUTIES,
    GRADES,
    OPENING_CONTRASTS,
    PAST_MARKS,
    PERMISSIONS,
    REFERENCES,
    SPEECH,
    STATUSES,
    UTTERANCES,
    has_sign,
    topics,
)
from ifdns_dspy.logic.formula import TRUE, And, Atom, Compare, Const, Formula, Not
from ifdns_dspy.logic.items import Entry
from ifdns_dspy.logic.operations import conjuncts, is_literal, negate
from ifdns_dspy.logic.outcome import Outcome

Effect = Literal["blocks", "assumed"]

_MOST_RULES = 200
_EXCEPTION = "looks like an exception to the proof"
_FURTHER = word_set("also get gets receive receives have has can may eligible entitled")
_ABOUT_RULES = word_set("restriction condition exception exclusion limit limitation term rule policy")


class Sidelines:
    def __init__(self, case: Case, outcome: Outcome, used: set[Formula]) -> None:
        self.case = case
        self.used = used
        self.examined = 0
        steps = [step.formula for step in outcome.proof if step.premise is None or not _is_list_of_facts(step.formula)]
        self.steps = {part for step in steps for part in conjuncts(step)}
        self.them = case.individuals | individuals(steps)
        self.proved = properties(steps) | case.asked
        self.is_denial = (outcome.verdict == "false") != isinstance(case.claim, Not)
        self.asked = _topics(case.asked)
        self.in_proof = _topics(self.proved)
        self.own_facts = frozenset().union(*(line.names for line in case.facts_about(self.them)))
        self.idle_facts = self.own_facts - case.in_rules - self.proved
        self.known_of_them = _topics(self.own_facts | self.them)
        rules = [line.entry.sentence for line in case.lines if line.is_rule and line.entry.formula in used]
        self.rule_pairs = {pair for sentence in rules for pair in pairwise(split_words(sentence))}
        self.folded = {text for line in case.lines if line.entry.formula in used for text in line.entry.also}

    def concerns(self) -> Iterator[tuple[Entry, str, Effect]]:
        for line in self.case.lines:
            if self.examined > _MOST_RULES:
                yield (
                    line.entry,
                    f"comes after {_MOST_RULES} rules that may apply, the most that are examined",
                    "blocks",
                )
                return
            if line.entry.assumed or line.entry.sentence in self.folded:
                continue
            if line.entry.sentence.startswith(SUPPOSED):
                if line.entry.formula not in self.used:
                    yield line.entry, "plays no part in the proof, but may undo a fact that does", "blocks"
                continue
            if not line.is_rule:
                effect, reason = self._fact(line), "says something that the proof does not use, which may bear on it"
            elif line.entry.formula not in self.used:
                effect, reason = self._rule(line), "is another rule that may apply to this case"
            else:
                continue
            if effect:
                yield line.entry, _EXCEPTION if effect == "blocks" else reason, effect

    def _fact(self, line: Said) -> Effect | None:
        """A fact that a rule uses is judged with that rule. Any other was said for a reason that the formulas lack."""
        linked = self.proved | self.case.in_rules
        idle = [part.conclusion for part in line.parts if not properties([part.conclusion]) <= linked]
        words = split_words(line.entry.sentence)
        is_used = line.entry.formula in self.used
        if is_used and self._is_another_one(words):
            return "blocks"
        if not is_used and not OPENING_CONTRASTS.isdisjoint(words[:1]):
            return "blocks"
        if not is_used and _topics(line.individuals - self.them) & (self.asked | self.known_of_them):
            return "blocks" if has_sign(line.entry.sentence) or idle else "assumed"
        if not idle:
            return None
        if line.individuals & self.them or _topics(self.them) & _topics(line.names):
            return self._their_own(idle, words)
        return self._of_another(properties(idle), words)

    def _is_another_one(self, words: list[str]) -> bool:
        """Whether a fact has "a key" where a rule of the proof needs "the key"."""
        return any(
            article in ("a", "an") and before not in ("is", "not", "and") and ("the", noun) in self.rule_pairs
            for before, article, noun in zip(words, words[1:], words[2:], strict=False)
        )

    def _their_own(self, idle: list[Formula], words: list[str]) -> Effect | None:
        names = properties(idle)
        is_denial = any(isinstance(each, Not) for each in idle)
        is_related = bool(_topics(names) & self.in_proof)
        has_ended = any(map(has_sign, names)) or any(map(_is_change_of_state, names)) or "left" in words
        lacks_what_a_rule_names = is_denial and bool(_topics(names) & _topics(self.case.in_rules))
        is_second_figure = is_related and any(isinstance(each, Compare) for each in idle)
        acts_on_a_premise = any(each == "the" and topics(noun) & self.in_proof for each, noun in pairwise(words[1:]))
        if has_ended or lacks_what_a_rule_names or is_second_figure or acts_on_a_premise:
            return "blocks"
        if _topics(names) & self.asked or "without" in words:
            return "blocks"
        kinds = {noun for article, noun in pairwise(words) if article in ("a", "an")}
        if any(_is_bare_verb(name) or name.lower() in kinds for name in names):
            return "assumed"
        openings = {word for name in names for word in split_words(name)[:1]}
        is_past = any(not PAST_MARKS.isdisjoint(split_words(name)) or _is_perfect(name) for name in names)
        is_circumstance = not openings.isdisjoint(DUTIES | PERMISSIONS | PREPOSITIONS | {"has"})
        is_of_their_thing = "s" in words or words[:1] in (["his"], ["her"], ["its"], ["their"], ["my"])
        return "assumed" if is_denial or is_related or is_past or is_circumstance or is_of_their_thing else None

    def _of_another(self, names: frozenset[str], words: list[str]) -> Effect | None:
        lemmas = set(map(lemma, words))
        if not lemmas.isdisjoint(SPEECH | STATUSES | UTTERANCES) or "follows" in words:
            return "blocks"
        if words and (words[0] in ("he", "she", "i") or is_only_a_name(words[0]) or _says_who_they_are(words)):
            alike = frozenset(name for name in names if not self._is_another_grade(name))
            return "assumed" if _topics(alike) & self.in_proof else None
        if words[:1] == ["some"] and is_plural(words[-1]) and not _topics(names) & self.asked:
            return "assumed"  # It only sorts them into kinds.
        is_related = bool(_topics(names) & (self.in_proof | self.known_of_them))
        is_activity = bool(words) and "ing" in verb_forms(words[0]) and words[1:2] == ["is"]
        if is_activity and not is_related and not PERMISSIONS.isdisjoint(words):
            return "assumed"  # "Smoking is not allowed" is a rule about something else.
        has_ended = has_sign(" ".join(words)) or any(map(_is_change_of_state, names)) or words[-1:] == ["over"]
        return "blocks" if is_related or has_ended or not lemmas.isdisjoint(REFERENCES | DUTIES) else "assumed"

    def _rule(self, line: Said) -> Effect | None:
        effects = {self._instance(line, part) for part in self.case.instances(line, self.them)}
        return "blocks" if "blocks" in effects else "assumed" if "assumed" in effects else None

    def _instance(self, line: Said, part: Part) -> Effect | None:
        """The solver is asked only where its answer matters, and without the rule itself."""
        opposites = [name.removeprefix("Non") for name in _required(part) if name.startswith("Non")]
        if any(Atom(name, (Const(each),)) in self.steps for name in opposites for each in self.case.individuals):
            return None  # A rule for non-members, where the proof has a member.
        if_undecided = self._undecided(line, part)
        may_be_broken = has_sign(line.entry.sentence) and not self._is_opposite(part)
        needed = _required(part)
        if not if_undecided and not may_be_broken and not needed <= self.case.concluded:
            return None
        self.examined += 1
        applies = self.case.verdict_without(line, part.condition)
        if applies == "true":
            return self._applying(line, part)
        if applies == "false":
            return None
        is_broken = may_be_broken and self.case.verdict_without(line, part.conclusion) == "false"
        return "blocks" if is_broken else if_undecided

    def _applying(self, line: Said, part: Part) -> Effect | None:
        concluded = properties([part.conclusion])
        if concluded <= self.proved:
            return None  # Another way to the same conclusion.
        singles_out = part.condition == TRUE or not properties([part.condition]) <= self.proved
        words = set(split_words(line.entry.sentence))
        if words & DUTIES and any(map(str.isdigit, words)) and any(name.islower() for name in self.idle_facts):
            return "blocks"  # The individual's figure may fall short of what the rule demands.
        if _topics(concluded) & self.asked or words & OPENING_CONTRASTS or "instead" in words:
            return "blocks"
        is_contrary = self._has_sign(line.entry.sentence) or any(map(_is_change_of_state, concluded))
        is_subgroup = bool(_topics(properties([part.condition])) & self.in_proof)
        if is_subgroup and words.isdisjoint(_FURTHER) or "own" in words:
            is_contrary = True  # A rule that treats some of the proof's own kind apart, and gives them nothing further.
        return "blocks" if singles_out and (is_contrary or self._has_other_mood(words)) else "assumed"

    def _has_sign(self, text: str) -> bool:
        """What is free may be an exception to a charge, but hardly to something else that is given."""
        is_given = all(_FURTHER.issuperset(split_words(name)[:1]) for name in self.case.asked) and not self.is_denial
        return has_sign(" ".join(word for word in split_words(text) if word != "free" or not is_given))

    def _has_other_mood(self, words: set[str]) -> bool:
        """A duty may take back a permission, a permission a duty or a ban, and a price what is free."""
        asked = {word for name in self.case.asked for word in split_words(name)}
        lemmas = set(map(lemma, words))
        if "free" in asked and "pay" in lemmas or "pay" in set(map(lemma, asked)) and "discount" in lemmas:
            return True
        if asked & PERMISSIONS and not self.is_denial:
            return bool(words & DUTIES)
        return bool(words & PERMISSIONS) and (self.is_denial or bool(asked & DUTIES))

    def _undecided(self, line: Said, part: Part) -> Effect | None:
        """A rule that is not known to apply counts where the individual may fall under it in other words."""
        conditions, concluded = properties([part.condition]), properties([part.conclusion])
        if concluded <= self.proved and not self._is_opposite(part):
            return None
        words = split_words(line.entry.sentence)
        if not _ABOUT_RULES.isdisjoint(word for name in conditions for word in split_words(name)):
            return "blocks"
        is_contrary = self._has_sign(line.entry.sentence) or self._has_other_mood(set(words))
        unmet = conditions - self.proved - self.own_facts
        is_partly_met = bool(unmet) and bool(conditions & self.own_facts - self.proved)
        alike = frozenset(name for name in unmet if not self._is_another_grade(name))
        may_be_them = is_partly_met or bool(_topics(alike) & _topics(self.own_facts | self.them))
        is_related = bool(_topics(line.names - (conditions & self.proved)) & self.asked)
        is_ban = any(map(self._has_sign, concluded)) or any(map(_is_change_of_state, concluded))
        if self.idle_facts and (is_ban or is_contrary and is_related) or is_contrary and may_be_them:
            return "blocks"
        is_elliptical = any(len(split_words(name)) == 1 for name in concluded) and "only" not in words
        may_be_exception = is_contrary and (is_elliptical or self.idle_facts or conditions & self.proved)
        return "assumed" if may_be_them or is_related or is_ban or may_be_exception else None

    def _is_another_grade(self, name: str) -> bool:
        """Whether it is to one of their own kinds as "silver member" is to "gold member"."""
        return _graded_kind(name) is not None and _graded_kind(name) in map(_graded_kind, self.own_facts)

    def _is_opposite(self, part: Part) -> bool:
        settled = negate(self.case.claim) if self.is_denial != isinstance(self.case.claim, Not) else self.case.claim
        return negate(settled) in conjuncts(part.conclusion)


def _graded_kind(name: str) -> str | None:
    *grade, kind = split_words(name) or [""]
    return kind if "-".join(grade) in GRADES else None


def _required(part: Part) -> frozenset[str]:
    return properties([each for each in conjuncts(part.condition) if isinstance(each, Atom)])


def _is_list_of_facts(formula: Formula) -> bool:
    return isinstance(formula, And) and all(map(is_literal, formula.parts))


def _topics(names: frozenset[str]) -> frozenset[str]:
    return frozenset().union(*map(topics, names))


def _says_who_they_are(words: list[str]) -> bool:
    """As "Bob is a porter" does, though "bob" is also a word."""
    return words[1:3] in (["is", "a"], ["is", "an"]) and is_person(words[-1])


def _is_bare_verb(name: str) -> bool:
    """As in "Ann graduates", which may tell of a change."""
    words = split_words(name)
    return len(words) == 1 and "s" in verb_forms(words[0])


def _is_perfect(name: str) -> bool:
    words = split_words(name)
    return "has" in words[:-1] and "participle" in verb_forms(words[words.index("has") + 1])


def _is_change_of_state(name: str) -> bool:
    """A verb with no object, as in "resigned" or "is excused", may end whatever held before."""
    *before, last = split_words(name) or [""]
    forms = verb_forms(last)
    return (
        before[-1:] == ["did"]
        or "participle" in forms
        and "base" not in forms
        and set(before) <= PAST_MARKS | {"has", "will", "be"}
    )
