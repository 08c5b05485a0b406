"""The package's import graph, including the imports inside functions."""

import ast
import graphlib
import importlib.util
from pathlib import Path

import gofilters as gf

PACKAGE_DIRECTORY = Path(gf.__file__).parent


def build_import_graph():
    """Return, for each module of the package, the set of the package's modules that it imports."""
    paths = {
        ".".join(path.relative_to(PACKAGE_DIRECTORY.parent).with_suffix("").parts).removesuffix(".__init__"): path
        for path in PACKAGE_DIRECTORY.rglob("*.py")
    }
    graph = {}
    for module, path in paths.items():
        package = module if path.name == "__init__.py" else module.rpartition(".")[0]
        imported = set()
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                imported.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                source = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
                names = (f"{source}.{alias.name}" for alias in node.names)
                imported.update(name if name in paths else source for name in names)
        graph[module] = imported & paths.keys()
    return graph


def test_import_graph_has_no_cycle():
    graph = build_import_graph()
    assert "gofilters.holography._plot" in graph["gofilters.holography._hologram"]  # imported inside a method
    graphlib.TopologicalSorter(graph).prepare()  # raises CycleError


def test_core_imports_no_family():
    for module, imported in build_import_graph().items():
        if module.startswith("gofilters._core"):
            assert all(name.startswith("gofilters._core.") for name in imported), module
