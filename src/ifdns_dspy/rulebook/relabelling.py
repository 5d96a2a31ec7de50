"""Changing the labels in a rulebook, so that each exception still names the same rules."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ifdns_dspy.checked.labels import told_apart
from ifdns_dspy.checked.translation import clause_label
from ifdns_dspy.documents.clauses import Clause
from ifdns_dspy.logic.items import Entry, Item


def with_labels(items: Sequence[Item], labels: Mapping[int, str]) -> list[Item]:
    """`items`, with new `labels` by place. A line that needs no change keeps its spelling."""
    successors: dict[str, list[str]] = defaultdict(list)
    for place, item in enumerate(items):
        if isinstance(item, Entry) and item.formula and item.label:
            successors[item.label].append(labels.get(place, item.label))
    changed = list(items)
    for place, item in enumerate(items):
        if isinstance(item, Entry):
            overrides = tuple(dict.fromkeys(new for old in item.overrides for new in successors.get(old, [old])))
            label = labels.get(place, item.label)
            if label != item.label or set(overrides) != set(item.overrides):
                changed[place] = replace(item, label=label, overrides=overrides)
    return changed


def labels_now(rules: Mapping[int, Entry], clauses: Sequence[Clause]) -> dict[int, str]:
    """By place, the label of each of `rules` in a text that may have been renumbered. Those overridden differ."""
    overridden = {label for rule in rules.values() for label in rule.overrides}
    entries = [replace(rule, label=_label_now(rule, clauses)) for rule in rules.values()]
    if entries == list(rules.values()):
        return {}
    named = {index for index, rule in enumerate(rules.values()) if rule.label in overridden and rule.numbers}
    return {place: entry.label for place, entry in zip(rules, told_apart(entries, named, set()), strict=True)}


def _label_now(rule: Entry, clauses: Sequence[Clause]) -> str:
    """Only a label that came from the document can be out of date."""
    labels = [clauses[number - 1].label for number in rule.numbers if clauses[number - 1].label]
    is_current = rule.label in labels or rule.label.rpartition("/")[0] in labels
    if is_current or not rule.numbers or not clause_label(rule):
        return rule.label
    return labels[-1] if labels else ""
