"""Exported code is run, and never disagrees with `predict`."""

import sqlite3
from math import inf, nan, nextafter
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import puretree as pt
from puretree import Category, Feature, IsMissing, Leaf, Split, Subset, Threshold, Tree
from puretree.testing import rows_for, trees
from tests.formats import engines
from tests.support import AWKWARD, awkward_tree, chain, column, splits, table

ENGINES = ["python", "javascript", "c", "sqlite", "duck", "postgresql"]


@pytest.fixture(scope="module", params=ENGINES)
def check(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)

    def compare(tree, rows):
        labels, shares = engine(tree, rows, folder)
        assert labels == pt.predict(tree, rows)
        assert shares is None or shares == [list(row.values()) for row in pt.predict_proba(tree, rows)]

    compare.engine = request.param
    if request.param == "postgresql":
        with engines.postgresql() as engine:
            yield compare
    else:
        engine = getattr(engines, request.param)
        yield compare


def probing_rows(tree, count=150, bases=()):
    """Return rows on and beside thresholds, with gaps, NaN, infinities and unseen categories."""
    random = Random(0)
    pools = {f.name: [*f.values, None, {"text": "un'seen", "booleans": True}.get(f.holds, 77)] for f in tree.features}
    for test in (node.test for node in splits(tree) if isinstance(node.test, Threshold)):
        pools[test.feature] += [test.value, nextafter(test.value, -inf), nextafter(test.value, inf)]
    for feature in tree.features:
        pools[feature.name] += [nan, inf, -inf] * (feature.kind == "number")
    rows = []
    for _ in range(count):
        base = dict(zip(pools, random.choice(bases))) if bases else {}
        rows.append(
            {
                name: base[name]
                if base and random.random() < 0.7
                else random.choice([None, *random.choices(pool, k=5)])
                for name, pool in pools.items()
            }
        )
    return rows


@pytest.mark.parametrize(
    ("name", "learner"),
    [
        ("penguins", pt.Cart()),
        ("titanic", pt.Cart()),
        ("car", pt.Id3()),
        ("soybean", pt.C45()),
        ("credit_g", pt.C45()),
        ("vote", pt.Optimal()),
        ("cpu_vendor", pt.RegressionCart()),
    ],
)
def test_fitted_trees(check, name, learner):
    tree = pt.fit(table(name), learner)
    check(tree, probing_rows(tree, bases=table(name).rows))


FLAGS = (Feature("x", "number"), Feature("on", "category", (False, True)), Feature("size", "category", (1, 2.5, 3)))
CUTS = st.floats(allow_nan=False, allow_infinity=False)


@settings(max_examples=settings().max_examples // 4)
@given(
    trees(blending=True)
    | trees(task="regression", blending=True)
    | trees(features=FLAGS, classes=(True, False))
    | trees(features=FLAGS, classes=(3, -1), blending=True, thresholds=CUTS),
    st.data(),
)
def test_generated_trees(check, tree, data):
    check(tree, [data.draw(rows_for(tree)), *probing_rows(tree, 40)])


@pytest.mark.parametrize("blends", [False, True])
def test_awkward_names(check, blends):
    names = [name for name in AWKWARD if name or check.engine not in ("duck", "postgresql")]
    for some in names[:10], names[10:], names:
        tree = awkward_tree(some, blends)
        reaching = [{name: name if name == one else "other" for name in some} for one in some]
        check(tree, reaching + probing_rows(tree, 20))


@pytest.mark.parametrize("label", ["a", 7, True, -0.1, 1e300, 5e-324])
def test_a_single_leaf(check, label):
    check(Tree(Leaf(label)), [{}])


def test_the_chain_of_depth_1499(check):
    check(chain(), [{"x": x} for x in (None, *range(0, 1500, 7), 1498.5, 1499)])


def test_floats_are_carried_exactly(check):
    random = Random(0)
    cuts = [6.326654, 1e-5, 1e22, 1e23, 2.0**60, 5e-324, -1.7e308, 0.1 + 0.2]
    cuts += [round(random.uniform(-9, 9), 6) for _ in range(60)] + [
        random.random() * 10 ** random.randint(-300, 300) for _ in range(60)
    ]
    node = Leaf(0.0)
    for cut in sorted(cuts, reverse=True):
        node = Split(Threshold("x", cut), (Leaf(cut), node))
    check(Tree(node), [{"x": x} for cut in cuts for x in (nextafter(cut, -inf), cut, nextafter(cut, inf))])


def test_rare_shapes(check):
    pair = Leaf("a"), Leaf("b")
    for root in (
        Split(Subset("x", {"u"}, ()), pair),
        Split(Subset("x", (), {"u"}), pair, missing=1),
        Split(Category("x", ["u"]), pair[:1], missing=None),
    ):
        check(Tree(root), [{"x": cell} for cell in ("u", "v", None)])
    check(Tree(Split(IsMissing("x"), pair)), [{"x": cell} for cell in (1, None, nan)])


def test_integers_past_2_to_the_53_are_exact_or_refused(check):
    tree = pt.fit(column([2**53 + 3, 2**53 + 4], "ab"))
    if check.engine == "python":
        check(tree, [{"x": 2**53 + n} for n in range(2, 6)])
    elif check.engine == "sqlite":
        query = f"SELECT {pt.to_sql(tree)} FROM (SELECT ? AS x)"
        assert [sqlite3.connect(":memory:").execute(query, [2**53 + n]).fetchone() for n in (3, 4)] == [("a",), ("b",)]
    else:
        with pytest.raises(pt.ExportError, match=str(2**53 + 3)):
            check(tree, [{"x": 0}])


@pytest.mark.parametrize(
    ("names", "dialect", "message"),
    [
        (["age", "Age"], "sqlite", "cannot tell"),
        (["age", "Age"], "duckdb", "cannot tell"),
        (["a" * 63 + "1", "a" * 63 + "2"], "postgresql", "cannot tell"),
        ([""], "postgresql", "empty name"),
        (["a\0"], "sqlite", "NUL"),
    ],
)
def test_sql_refuses_what_the_engine_cannot_hold(names, dialect, message):
    with pytest.raises(pt.ExportError, match=message):
        pt.to_sql(awkward_tree(names), dialect)


def test_an_absent_column_is_an_error_and_not_a_missing_value():
    tree, module = awkward_tree(["constructor"]), {}
    with pytest.raises(sqlite3.OperationalError, match="no such column"):
        sqlite3.connect(":memory:").execute(f"SELECT {pt.to_sql(tree)}")
    exec(pt.to_python(tree), module)
    with pytest.raises(KeyError):
        module["predict"]({})
    with pytest.raises(TypeError, match="holds text"):
        module["predict"]({"constructor": 1})
    assert "</script>" not in pt.to_javascript(awkward_tree())
