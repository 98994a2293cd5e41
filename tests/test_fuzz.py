"""Whatever a file holds, only a `PuretreeError` comes out. Set PURETREE_EXAMPLES high for a long run."""

import json
import warnings
from contextlib import suppress
from io import StringIO

from hypothesis import given
from hypothesis import strategies as st

import puretree as pt
from puretree.testing import trees
from tests.support import csv

TREE = pt.fit(pt.dataset([[1, "a", True], [2, "b", False], [2, "a", True]], "pqr", names=["x", "s", "b"]))
CELLS = st.sampled_from(
    [
        *[
            "x",
            "s",
            "b",
            "y",
            "a",
            "A",
            "1",
            "2",
            "007",
            "1.5",
            "1,5",
            "1.000",
            "-0",
            "1e308",
            "1e999",
            "NA",
            "?",
            "Total",
            "Id",
            "2020-01-01",
            "true",
        ],
        "",
        '"',
        "9" * 400,
    ]
) | st.text(max_size=3)
LINES = st.tuples(st.sampled_from(",,,;\t"), st.lists(CELLS, max_size=4)).map(lambda pair: pair[0].join(pair[1]))
TABLES = st.lists(st.lists(CELLS, min_size=4, max_size=4).map(",".join), max_size=14)
JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-2, 5)
    | st.floats()
    | st.just(10**400)
    | st.sampled_from(["p", "x", "", "\ud800", "subset"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["test", "prediction"]), inner),
    max_leaves=4,
)


def use(read):
    """Read, and go on to use what was read, since a fault may only show then."""
    with suppress(pt.PuretreeError), warnings.catch_warnings():
        warnings.simplefilter("ignore", pt.DataWarning)
        data = read()
        assert all(len(cells) == len(data) for cells in data.columns)
        tree = pt.fit(data, pt.Cart() if data.classes else pt.RegressionCart())
        assert pt.from_json(pt.to_json(tree)) == tree
        assert len(pt.predict(tree, data)) == len(data)
        assert str(pt.describe(data))


@given(
    st.sampled_from(["x,s,b,y\n", ""]),
    TABLES | st.lists(LINES),
    st.sampled_from([{}, {"like": TREE}, {"header": False}, {"thousands": "."}]),
)
def test_csv(header, lines, options):
    use(lambda: csv(header + "\n".join(lines), **options))


TYPES = st.sampled_from(["numeric", "string", "date", "{a,1,2}", "{", "{}", "'"]) | st.text(max_size=3)


@given(st.lists(st.tuples(CELLS, TYPES), max_size=4), st.lists(LINES | st.just("a,{2}"), max_size=5))
def test_arff(attributes, lines):
    text = "".join(f"@attribute {name} {kind}\n" for name, kind in attributes) + "@data\n" + "\n".join(lines)
    use(lambda: pt.read_arff(StringIO(text)))


@given(trees(blending=True, max_depth=2) | trees(task="regression", blending=True, max_depth=2), st.data())
def test_model_files(tree, data):
    document = json.loads(pt.to_json(tree))
    for _ in range(data.draw(st.integers(1, 2))):
        holder = document
        while True:
            key = data.draw(
                st.sampled_from(
                    [*holder, *["nodes"] * 9 * (holder is document)] if isinstance(holder, dict) else range(len(holder))
                )
            )
            if not (isinstance(holder[key], dict | list) and holder[key] and data.draw(st.integers(0, 5))):
                break
            holder = holder[key]
        holder[key] = data.draw(JSON)
    with suppress(pt.PuretreeError):
        loaded = pt.from_json(json.dumps(document))
        assert pt.from_json(pt.to_json(loaded)) == loaded
        assert str(loaded)
        pt.predict_one(loaded, dict.fromkeys(loaded.tested))
        for view in pt.rules, pt.draw, pt.to_dot, pt.simplify, pt.to_python, pt.to_sql, pt.to_c:
            assert str(view(loaded)).encode()
