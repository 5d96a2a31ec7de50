"""The check on a reading's structure: each word once and in order, and no logic that the sentence does not state.

It follows a reading clause by clause, and says what English allows at each point: where a subject, a condition or the
main clause can start and end, and which words a shortened clause can borrow. It only accepts or rejects. The model
never sees it, and decodes under the much looser `grammar`.
"""

from collections.abc import Iterator
from dataclasses import replace

from ifdns_dspy.english.lexicon import (
    HAVE,
    NEGATORS,
    POSSESSIVES,
    PREPOSITIONS,
    is_participle,
    is_plural,
    may_be_verb,
    singular,
    word_classes,
    word_set,
)
from ifdns_dspy.translation.sentence import clues
from ifdns_dspy.translation.sentence.keywords import (
    CONDITIONS,
    QUANTIFIERS,
    State,
    entering,
    first_keywords,
    later_keywords,
)
from ifdns_dspy.translation.sentence.outline import UNSUPPORTED, Outline

MAX_SUBJECT_WORDS = 6
MAX_PHRASE_WORDS = 14

_LINKS = ("and", "and either", "or", "nor")
_HEAD_WORDS = word_set("is can cannot may must should could would might be been was were not never neither")
_VAGUE = word_set("one most many few several there other another such each all every what how why where")


Step = tuple[str, State]


class Structure:
    def __init__(self, sentence: Outline) -> None:
        self.s = sentence
        self.end = len(sentence.words)

    def ending(self, state: State) -> str | None:
        """What closes the reading here, or None if it cannot end."""
        s = self.s
        fragment = state.awaits in ("except", "unless")  # It limits the sentence before.
        if state.at < self.end or not state.kind or (state.awaits and not fragment) or state.awaits_verb:
            return None
        if s.cues(self.end) - {",", "xor"} or s.has(self.end, "is", "are", "do") or (s.fronted and not state.asked):
            return None
        return " but not both" if s.has(self.end, "xor") else ""

    def steps(self, state: State) -> Iterator[Step]:
        """Each way to write the next keyword and clause."""
        if state.at == self.end or self.s.has(state.at, UNSUPPORTED):
            return
        for keyword in later_keywords(self.s, state) if state.kind else first_keywords(self.s):
            joint = ("but not both " if self.s.has(state.at, "xor") else "") + keyword
            for clause, after in self._clauses(
                keyword.removeprefix("all ").removeprefix("no "), entering(state, keyword)
            ):
                yield f"{' ' if state.kind else ''}{joint}{' ' if joint else ''}[{clause}]", after

    def _clauses(self, keyword: str, state: State) -> Iterator[Step]:
        s, at = self.s, state.at
        if keyword in QUANTIFIERS or (s.has(at, "one", "thing") and keyword in CONDITIONS):
            yield from self._introductions(keyword, state)
        elif s.has(at, "one", "thing", "any", "some") and keyword != "except":
            yield from self._introductions(keyword, state) if keyword in (*CONDITIONS, "and") else ()
        elif pronoun := s.pronoun(at):
            if keyword not in ("who", "nor") and not self._is_ambiguous(pronoun, state):
                state = replace(state, plural=None, variable=state.variable or (pronoun == "you" and state.is_rule))
                yield from _prefixed(f"{pronoun}: ", self._predicates(at, state))
        elif keyword == "to":
            yield from self._phrases(at, (), replace(state, kind="verb"))
        else:
            if keyword in CONDITIONS:
                yield from self._introductions(keyword, state)
            if keyword != "nor":
                yield from self._individuals(keyword, state)
            if state.kind:
                yield from self._shortened(keyword, state)

    def _introductions(self, keyword: str, state: State) -> Iterator[Step]:
        """Clauses that bring in the variable."""
        s, at = self.s, state.at
        exception = keyword == "except" or (keyword == "unless" and not state.kind and s.is_plural_noun(self.end - 1))
        if (state.variable and keyword != "except") or s.has(at, "their") or s.pronoun(at):
            return
        subject = "" if state.variable else "x: "
        just_one = s.has(at, "one", "each", "a", "person")
        plural = s.has(at, "people") or (False if just_one else None)
        state = replace(state, variable=True, is_rule=True, plural=state.plural if state.variable else plural)
        if s.has(at, "one", "thing", "people", "person") and not (keyword == "except" and s.has(at, "one")):
            is_main = keyword in QUANTIFIERS and not s.has(at, "who")
            is_particular = s.has(at, "the") or (is_main and s.has(at, "a") and clues.is_past(s, at))
            if is_particular:
                return
            awaits_verb = keyword not in QUANTIFIERS and not exception
            clause_state = (
                replace(state, awaits="") if is_main else replace(state, awaits_verb=awaits_verb and s.has(at, "who"))
            )
            yield from _prefixed(subject, self._predicates(at, clause_state, may_ask=is_main))
            if clues.starts_modifier(s, at):
                modifier = replace(state, kind="modifier", awaits_verb=awaits_verb)
                yield from _prefixed(subject, self._phrases(at, ("is",), modifier))
        elif not s.has(at, "is", "are", "do", "the") and s.word(at) not in _VAGUE | PREPOSITIONS | NEGATORS:
            if s.is_name(at) and clues.is_proper_name(s, at):
                return
            marked = just_one or s.has(at, "any") or bool(s.cues(at) & set(QUANTIFIERS))
            noun = replace(state, kind="noun", awaits_verb=keyword not in QUANTIFIERS and not exception)
            for clause, after in self._phrases(at, ("is",), noun):
                last = after.at - 1
                is_group = any(map(s.is_plural_noun, range(at, after.at))) and (
                    s.is_plural_noun(last) or "of" in after.phrase
                )
                generic = clues.ends_in_generic_noun(s, after.at)
                if marked or is_group or generic or (clues.is_adjective(s, last) and s.has(after.at, ",", "and", "or")):
                    known = state.plural if just_one or not subject else True if is_group else None
                    yield subject + clause, replace(after, plural=known)

    def _individuals(self, keyword: str, state: State) -> Iterator[Step]:
        """Clauses whose subject is named: "Ann", "the fire door", "their income", "Ann and Bob"."""
        s, at = self.s, state.at
        owner = next((mark for mark in reversed(s.gaps[at]) if mark in POSSESSIVES), "")
        if s.has(at, "a", "is", "are", "do", "people", "person") or (keyword == "who" and not owner):
            return
        if keyword == "then" and state.awaits in QUANTIFIERS:
            return
        if state.is_rule and not state.awaits and keyword in _LINKS and s.has(at, "but", ",") and not owner:
            return  # A new statement may start here, outside the rule.
        if state.kind == "noun" and keyword != "who" and not s.cues(at) or state.awaits_verb and not owner:
            return
        if state.kind and not (owner or s.has(at, "the") or s.is_name(at) or s.cues(at) & {"if", "then", "unless"}):
            return
        words = [owner] * bool(owner) + ["neither"] * s.has(at, "neither")
        part, plural = at, False
        for boundary in range(at + 1, min(self.end, at + MAX_SUBJECT_WORDS + 1)):
            word = s.word(boundary - 1)
            if (
                word in NEGATORS | _VAGUE | {"be"}
                or s.is_auxiliary(boundary - 1)
                or (boundary - 1 == part and word in PREPOSITIONS)
            ):
                return
            words.append(s.words[boundary - 1])
            definite = owner or s.has(part, "the")
            if not definite and not clues.continues_name(s, part, boundary - 1):
                return
            if state.variable and any(s.word(i) == word and s.has(i, "a") for i in range(1, at)):
                return  # "has a tutor and the tutor is good" needs a second variable.
            acceptable = (
                word not in PREPOSITIONS and not word.endswith(("'s", "'")) and not s.has(boundary, "people", "person")
            )
            acceptable &= boundary > 1 or bool(definite) or not s.ends_plural_subject(boundary)  # "Overdue loans incur"
            aside = s.cues(boundary) == {",", "who"} and not state.is_rule
            if acceptable and (aside or not s.cues(boundary)) and not s.pronoun(boundary):
                number = None if plural or (definite and s.is_plural_noun(boundary - 1)) else False
                subject = " ".join(words).replace(" ,", ",")
                for clause, after in self._predicates(boundary, replace(state, plural=number)):
                    yield f"{subject}: {clause}", replace(after, plural=state.plural) if keyword == "who" else after
            joints = s.cues(boundary)
            if s.has(boundary, "is", "are", "do", "a") or s.pronoun(boundary) or joints - {",", "and", "or", "nor"}:
                return
            if joints:
                if (
                    not acceptable
                    or not (s.is_name(boundary) or s.has(boundary, "the"))
                    or clues.holds_verb(s, part, boundary)
                ):
                    return
                words.append(next(iter(joints - {","}), ","))
                part, plural = boundary, True

    def _shortened(self, keyword: str, state: State) -> Iterator[Step]:
        """Clauses that leave out their subject, and perhaps their verb."""
        s, at = self.s, state.at
        own_verb = s.has(at, "is", "are", "do") or s.is_auxiliary(at)
        if keyword == "then":
            has_subject = state.awaits in QUANTIFIERS or (state.variable and state.kind != "verb")
            if has_subject and not self._tells_of_an_event(state):
                yield from self._predicates(at, replace(state, awaits=""))
        elif keyword == "who":
            if s.has(at, "who") or state.awaits_verb:
                verb_state = replace(state, awaits_verb=state.awaits_verb and s.has(at, "who"))
                yield from self._predicates(at, verb_state, may_ask=False)
            if not s.has(at, "who") and clues.starts_modifier(s, at):
                yield from self._phrases(at, ("is",), replace(state, kind="modifier"))
        elif keyword in CONDITIONS:
            if is_participle(s.word(at)) or clues.starts_modifier(s, at) or clues.is_adjective(s, at):
                yield from self._phrases(at, ("is",), replace(state, kind="verb")) if not own_verb else ()
        elif state.kind == "noun":
            if not own_verb and not (s.is_name(at) and not s.is_plural_noun(at)) and not s.has(at, "the"):
                for clause, after in self._phrases(at, ("is",), state):
                    yield clause, replace(after, plural=True if s.is_plural_noun(after.at - 1) else None)
        elif own_verb:
            yield from self._predicates(at, replace(state, plural=None)) if keyword != "nor" else ()
        elif state.awaits or not clues.starts_statement(s, at):
            # After "children under 12 and", "adults" are another group.
            is_new_group = s.is_plural_noun(at) and not s.is_plural_noun(at - 1) and not s.has(at, "a", "their")
            yield from () if state.kind == "modifier" and is_new_group else self._borrowing(keyword, state)

    def _borrowing(self, keyword: str, state: State) -> Iterator[Step]:
        """Clauses that share the start of the one before: "speaks French and German", "is neither old nor rich"."""
        s, at, phrase = self.s, state.at, state.phrase
        head = next(
            (i for i, word in enumerate(phrase) if word not in _HEAD_WORDS and not clues.is_perfect(phrase, i)), 0
        )
        negators = [i for i, word in enumerate(phrase[: head + 2]) if word in NEGATORS]
        copular = not {"is", "be", "been", "was", "were"}.isdisjoint(phrase[:head])
        agrees = s.starts_verb(at, state.plural) and not (
            copular and is_participle(s.word(at)) and clues.ends_phrase(s, at)
        )
        agrees &= state.kind != "modifier"
        surely_finite = agrees and state.plural is False and s.word(at).endswith("s") and not is_participle(s.word(at))
        if agrees and keyword != "nor" and (surely_finite or not (negators or head and not copular)):
            yield from self._predicates(at, state)
        stands_alone = surely_finite and keyword != "nor" and (copular or not is_plural(s.word(at)))
        if stands_alone or (keyword == "nor") != bool(negators):
            # "Is not rich but happy" leaves the negation behind. "Is not rich and happy" may deny only the pair.
            is_clear = s.has(at, "but") or (copular and s.word(at) in NEGATORS)
            if not (negators and keyword in ("and", "and either") and is_clear):
                return
            if surely_finite:
                return
            phrase = tuple("can" if word == "cannot" else word for word in phrase if word not in NEGATORS - {"cannot"})
            head, negators = head - sum(i < head and state.phrase[i] != "cannot" for i in negators), []
        cuts = {i + 1 for i, word in enumerate(phrase[:-1]) if word in PREPOSITIONS | {"no", "neither"}}
        keeps_with = phrase[head] in ("with", "without") and s.has(at, "a")  # "with a pass or a ticket"
        if (copular and not keeps_with) or (head and may_be_verb(s.word(at)) and not s.has(at, "a", "the", "their")):
            cuts.add(head)
        if not copular and head + 1 < len(phrase) and singular(s.word(at)) != singular(phrase[head]):
            cuts.add(head + 1)
        for cut in sorted(cuts):
            if cut > max(negators, default=0):
                yield from self._phrases(at, phrase[:cut], state)

    def _predicates(self, at: int, state: State, may_ask: bool = True) -> Iterator[Step]:
        """Phrases that start with their own verb, or with the one that the question fronts."""
        s = self.s
        state = replace(state, kind="verb")
        if s.fronted and not state.asked and may_ask and not state.awaits:
            follows = s.word(at) in ("be", "not") or may_be_verb(s.word(at)) and not s.is_name(at)
            needs_verb = s.fronted in ("do", "can", "may", "must")
            inside_name = s.is_name(at) and s.is_name(at - 1) and not s.gaps[at] and at + 1 < self.end
            classes = word_classes(s.word(at))
            is_bare_noun = "NOUN" in classes and "ADJ" not in classes and not s.gaps[at] and not s.is_name(at - 1)
            inside_name |= s.fronted == "is" and is_bare_noun and at + 1 < self.end and is_participle(s.word(at + 1))
            if not s.has(at, "is", "are", "do") and (follows or not needs_verb) and not inside_name:
                yield from self._phrases(at, () if s.fronted == "do" else (s.fronted,), replace(state, asked=True))
        elif s.starts_verb(at, state.plural):
            yield from self._phrases(at, ("is",) * s.has(at, "is", "are"), state)

    def _phrases(self, start: int, prefix: tuple[str, ...], state: State) -> Iterator[Step]:
        """`prefix` and the words from `start` up to each place where the phrase can end."""
        s, words, relative = self.s, list(prefix), False
        for at in range(start, min(self.end, start + MAX_PHRASE_WORDS)):
            if at > start:
                if s.cues(at) == {"who"} and state.kind == "verb" and not s.pronoun(at):
                    relative = True  # "owns a dog that barks" stays one opaque phrase.
                    words += ["that", *["is"] * s.has(at, "is", "are")]
                elif s.cues(at) or s.pronoun(at) or s.has(at, "is", "are") or self._must_split(at, state, relative):
                    return
            words += s.spelled(at).split()
            unfinished = (
                s.word(at) in _HEAD_WORDS | {"no", "to", "of", "than", "has", "have", "or", "and"}
                or s.word(at + 1) == "than"
                or (state.kind == "modifier" and clues.runs_on(s, start, at))
                or (state.kind == "verb" and prefix == ("is",) and at == start and clues.runs_on(s, start, at))
            )
            stranded = (
                s.word(at - 1) in ("or", "and")
                or s.cues(at + 1)
                or at + 1 == self.end
                or s.starts_verb(at + 1)
                and state.kind == "verb"
            )
            if not unfinished and (s.word(at) not in PREPOSITIONS or stranded):
                yield " ".join(words), replace(state, at=at + 1, phrase=tuple(words))

    def _must_split(self, at: int, state: State, relative: bool) -> bool:
        s = self.s
        if s.has(at, "do") or s.is_auxiliary(at) or (s.fronted and s.word(at) == "be"):
            goes_on = s.word(at - 1) in _HEAD_WORDS | {"to", "longer"} | (HAVE if s.word(at) == "had" else set())
            return not (relative and s.has(at, "who")) and not goes_on
        if state.kind != "noun":
            return False
        compares = s.word(at) in clues.COMPARATIVES | {"aged"} or (
            s.word(at) in PREPOSITIONS and s.word(at + 1)[:1].lstrip("$£€").isdigit()
        )
        after_of = s.word(at - 1) in PREPOSITIONS
        if s.ends_plural_subject(at - 1) or (s.is_plural_noun(at - 1) and is_participle(s.word(at))):
            return True
        return (
            compares or s.word(at) in ("with", "without") or (s.has(at, "a", "the", "their", "people") and not after_of)
        )

    def _is_ambiguous(self, pronoun: str, state: State) -> bool:
        """Whether "it" could as well mean an object: "If a customer buys a ticket, it is emailed"."""
        s = self.s
        if pronoun != "it" or not state.kind or s.has(0, "thing"):
            return False
        objects = [i for i in range(1, state.at) if s.has(i, "a") and not s.has(i, "is", "are") and not s.cues(i)]
        return bool(objects) or s.has(0, "one", "people", "person") or (state.variable and state.plural is True)

    def _tells_of_an_event(self, state: State) -> bool:
        """Whether the subject means some and not all: "A customer has complained", "Guests are waiting"."""
        s, at = self.s, state.at
        is_bare = s.gaps[0] in (("a",), ()) and state.kind == "noun" and not clues.has_later(s, 0, *CONDITIONS)
        return is_bare and clues.is_past(s, at)


def _prefixed(prefix: str, steps: Iterator[Step]) -> Iterator[Step]:
    return ((prefix + text, state) for text, state in steps)
