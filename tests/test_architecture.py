import ast

import pytest

from tests.support import ROOT

# A module imports only from earlier lines, or from its own package.
LAYERS = [
    "text hashing results",
    "errors progress",
    "stats settings logo helper",
    "evaluation",
    "predictions saved flat",
    "reading analysis judging",
    "pipeline charts",
    "rendering",
    "delivery",
    "api",
    "commands",
    "cli",
    "__init__ __main__",
]
LEVEL = {name: level for level, line in enumerate(LAYERS) for name in line.split()}
CONFINED = {"pyarrow": {"reading", "pipeline"}, "matplotlib": {"charts"}, "weasyprint": {"rendering"}, "pandas": set()}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


@pytest.mark.parametrize(
    "path", sorted((ROOT / "reportgen").rglob("*.py")), ids=lambda path: f"{path.parent.name}/{path.stem}"
)
def test_imports_point_one_way(path):
    own = path.relative_to(ROOT / "reportgen").parts[0].removesuffix(".py")
    for library, *rest in imports(path):
        assert own in CONFINED.get(library, {own})
        if library == "reportgen" and rest[0] not in (own, "__version__"):
            assert LEVEL[rest[0]] < LEVEL[own], rest
            assert own != "stats" or rest[0] == "results"
