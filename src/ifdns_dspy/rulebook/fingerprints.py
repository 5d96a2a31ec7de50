"""The hashes by which `formalize` tells what changed in a text, and which lines the user has edited."""

import hashlib
from collections.abc import Iterable
from dataclasses import replace

from ifdns_dspy.logic.format import spell
from ifdns_dspy.logic.items import Fingerprints, Item


def recorded(items: Iterable[Item]) -> dict[str, tuple[str, ...]]:
    return {item.name: item.hashes for item in items if isinstance(item, Fingerprints)}


def text_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:8]


def line_hash(item: Item) -> str:
    """Equal for lines that differ only in spelling and spacing."""
    return text_hash(spell(replace(item)))
