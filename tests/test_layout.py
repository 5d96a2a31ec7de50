"""Packages import one way only, so there is no circle."""

import ast
from graphlib import TopologicalSorter

from support import ROOT

SOURCE = ROOT / "src" / "ifdns_dspy"
ORDER = [
    "errors",
    "logic",
    "documents",
    "english",
    "evidence",
    "views",
    "models",
    "pipeline",
    "paper",
    "checked",
    "baselines",
    "rulebook",
    "datasets",
    "evaluation",
    "compiling",
    "signatures",
    "explorer",
    "cli",
    "__main__",
]


def imports(path, nodes):
    """`from package import module` counts as that module."""
    found = [node for node in nodes(ast.parse(path.read_text("utf-8"))) if isinstance(node, ast.ImportFrom)]
    ours = [(node.module.partition(".")[2], node.names) for node in found if node.module.startswith("ifdns_dspy.")]
    named = [(module, f"{module}.{each.name}") for module, names in ours for each in names]
    return {inner if (SOURCE / f"{inner.replace('.', '/')}.py").exists() else module for module, inner in named}


def modules():
    paths = (path for path in SOURCE.rglob("*.py") if path != SOURCE / "__init__.py")
    return {".".join(path.relative_to(SOURCE).with_suffix("").parts).removesuffix(".__init__"): path for path in paths}


def test_a_package_imports_only_those_before_it():
    def rank(module):
        return ORDER.index(module.partition(".")[0])

    pairs = [(name, used) for name, path in modules().items() for used in imports(path, ast.walk)]
    assert [(name, used) for name, used in pairs if rank(used) > rank(name)] == []


def test_no_modules_import_each_other_as_they_load():
    graph = {name: imports(path, lambda tree: tree.body) for name, path in modules().items()}
    assert set(TopologicalSorter(graph).static_order()) == set(graph)
