import ast
import sys

import pytest

import puretree as pt
from tests.support import ROOT, run

PACKAGE = ROOT / "puretree"
ALLOWED = {
    "model": set(),
    "data": {"model"},
    "formats": {"model"},
    "analysis": {"data", "model"},
    "scoring": {"data", "model"},
    "learners": {"scoring", "data", "model"},
    "views": {"learners", "scoring", "analysis", "formats", "data", "model"},
}
EXTRAS = {"sklearn": {"sklearn", "numpy"}, "testing": {"hypothesis"}}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module


@pytest.mark.parametrize("path", sorted(PACKAGE.rglob("*.py")), ids=lambda path: str(path.relative_to(PACKAGE)))
def test_imports_point_down_and_out_only_to_attrs(path):
    part = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
    for name in imports(path) if part not in ("__init__", "__main__") else ():
        package, _, rest = name.partition(".")
        if package == "puretree":
            assert rest.partition(".")[0] in ALLOWED.get(part, set(ALLOWED)) | {part}
        else:
            assert package in (sys.stdlib_module_names - {"ctypes"}) | {"attrs"} | EXTRAS.get(part, set())


def test_type_checkers_see_the_names_that_exist():
    nodes = ast.walk(ast.parse((PACKAGE / "__init__.py").read_text()))
    declared = {
        alias.asname for node in nodes if isinstance(node, ast.ImportFrom) for alias in node.names if alias.asname
    }
    assert declared == set(pt.__all__)
    assert all(hasattr(pt, name) for name in declared)


def test_loading_and_predicting_imports_no_learner_or_view():
    script = "import sys, puretree as pt; pt.load, pt.predict; print(*sys.modules)"
    loaded = run(sys.executable, "-c", script).split()
    assert not [name for name in loaded if name.startswith(("puretree.learners", "puretree.views", "numpy"))]
