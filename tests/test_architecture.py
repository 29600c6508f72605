import ast
import graphlib

import pytest

from tests.support import ROOT

# A part imports only from earlier lines.
LAYERS = [
    "support",
    "errors",
    "stats settings",
    "evaluation",
    "reading charts",
    "analysis judging",
    "pipeline story",
    "writers",
    "delivery",
    "api",
    "cli",
    "__init__ __main__",
]
LEVEL = {name: level for level, line in enumerate(LAYERS) for name in line.split()}
# These see an evaluation, and never the rows.
WITHOUT_ROWS = {"judging", "story", "charts", "writers"}
CONFINED = {
    "pyarrow": {"reading", "pipeline", "delivery"},
    "weasyprint": {"writers"},
    "jinja2": {"writers"},
    "docx": {"writers"},
    "matplotlib": {"charts", "writers", "api"},
    "babel": {"writers", "reading"},
    "pandas": {"writers", "api"},
}
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in sorted((ROOT / "reportgen").rglob("*.py"))
}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            inner = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from (name if name in MODULES else node.module for name in inner)


def part_of(path):
    return path.relative_to(ROOT / "reportgen").parts[0].removesuffix(".py")


@pytest.mark.parametrize("part", LEVEL)
def test_imports_point_one_way(part):
    own = {module: path for module, path in MODULES.items() if part_of(path) == part}
    for module, path in own.items():
        for library, _, rest in (name.partition(".") for name in imports(path)):
            assert part in CONFINED.get(library, {part}), (module, library)
            if library == "reportgen" and (other := rest.partition(".")[0]) not in (part, ""):
                assert LEVEL[other] < LEVEL[part], (module, rest)
                assert part != "stats", module
                assert (part, other) != ("story", "judging"), module
                assert not (part in WITHOUT_ROWS and other in ("reading", "analysis")), (module, rest)


def test_every_part_has_a_layer():
    assert {part_of(path) for path in MODULES.values()} == LEVEL.keys()


def test_there_is_no_circle_among_modules_or_among_the_folders_of_reading():
    graph = {module: set(imports(path)) & MODULES.keys() - {"reportgen"} for module, path in MODULES.items()}
    assert len(list(graphlib.TopologicalSorter(graph).static_order())) == len(MODULES)
    folders = {}
    for module, imported in graph.items():
        if module.startswith("reportgen.reading."):
            own, *others = (name.split(".")[2] for name in [module, *imported] if name.startswith("reportgen.reading."))
            folders.setdefault(own, set()).update(set(others) - {own})
    assert "formats" in graphlib.TopologicalSorter(folders).static_order()
