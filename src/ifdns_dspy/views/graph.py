"""The layout of the implication graph: a column of formulas, stated edges on its left and derived ones on its right.

An arc diagram needs no layout search, and copes with cycles and long labels.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

Json = Mapping[str, Any]

MAX_EDGES = 40  # of each kind
MAX_LABEL = 96
ROW, BOX, CHARACTER, MARGIN = 34, 26, 7.3, 150


@dataclass(frozen=True, slots=True)
class Node:
    y: int
    label: str
    title: str


@dataclass(frozen=True, slots=True)
class Edge:
    arc: str
    head: str
    derived: bool
    title: str


@dataclass(frozen=True, slots=True)
class Graph:
    """Everything that the SVG needs. The boxes span `box_width` from `MARGIN`; `hidden` edges did not fit."""

    nodes: list[Node]
    edges: list[Edge]
    box_width: int
    hidden: int
    left: int = MARGIN
    box_height: int = BOX

    @property
    def size(self) -> tuple[int, int]:
        return self.box_width + 2 * MARGIN, len(self.nodes) * ROW


def lay_out(implications: list[Json], meanings: dict[str, str]) -> Graph:
    """Place the implications. A symbol that has one of the `meanings` is shown with it."""
    stated = [edge for edge in implications if not edge["derived"]]
    derived = [edge for edge in implications if edge["derived"]]
    shown = stated[:MAX_EDGES] + derived[:MAX_EDGES]
    formulas = dict.fromkeys(edge[end] for edge in shown for end in ("condition", "conclusion"))
    nodes = {formula: _node(row, formula, meanings) for row, formula in enumerate(formulas)}
    box_width = round(max(len(node.label) for node in nodes.values()) * CHARACTER) + 20
    edges = [_edge(edge, nodes[edge["condition"]].y, nodes[edge["conclusion"]].y, box_width) for edge in shown]
    return Graph(list(nodes.values()), edges, box_width, len(implications) - len(shown))


def _node(row: int, formula: str, meanings: dict[str, str]) -> Node:
    title = re.sub(
        r"\w+", lambda name: f"[{name[0]}: {meanings[name[0]]}]" if name[0] in meanings else name[0], formula
    )
    label = title if len(title) <= MAX_LABEL else title[: MAX_LABEL - 1] + "…"
    return Node(row * ROW + ROW // 2, label, title)


def _edge(edge: Json, start: int, end: int, box_width: int) -> Edge:
    x, side = (MARGIN + box_width, 1) if edge["derived"] else (MARGIN, -1)
    span = abs(end - start)
    bulge = x + side * round(28 + MARGIN * span / (span + 200))
    start, end = start + 5, end - 5  # Leaving and arriving arcs stay apart.
    arc = f"M{x},{start} C{bulge},{start} {bulge},{end} {x + side * 7},{end}"
    head = f"M{x},{end} l{side * 8},-4 v8 z"
    return Edge(arc, head, edge["derived"], f"{edge['condition']} → {edge['conclusion']}")
