"""Each verdict equals brute force, and `predict` confirms each counterexample."""

from itertools import pairwise
from math import inf, nextafter

import pytest
from attrs import evolve
from hypothesis import given
from hypothesis import strategies as st

import puretree as pt
from puretree import Category, Feature, IsMissing, Leaf, Split, Threshold, Tree
from puretree.analysis import walker
from tests.analysis.worlds import CLASSIFIERS, REGRESSORS, ROWS, TREES, VALUES, all_rows, changes, outcomes
from tests.support import chain, table


def confirmed(tree, verdict, complete):
    assert not complete or all(None not in row.values() for row in verdict.counterexample)
    assert str(verdict).startswith("refuted: ")
    return pt.predict(tree, verdict.counterexample)


@given(TREES, st.data(), st.booleans())
def test_equivalent(a, draws, complete):
    cut_back = st.integers(0, a.n_nodes - 1).map(lambda node: pt.prune(a, node=node))
    b = draws.draw(cut_back | (CLASSIFIERS if a.classes else REGRESSORS))
    verdict = pt.equivalent(a, b, complete=complete)
    assert bool(verdict) == (pt.predict(a, all_rows(complete)) == pt.predict(b, all_rows(complete)))
    assert verdict or confirmed(a, verdict, complete) != confirmed(b, verdict, complete)


@given(TREES, st.sampled_from(list(VALUES)), st.booleans())
def test_independent(tree, name, complete):
    verdict = pt.independent(tree, name, probabilities=False, complete=complete)
    answers = {tuple(pt.predict(tree, all_rows(complete, **{name: [value]}))) for value in VALUES[name][: 5 - complete]}
    assert bool(verdict) == (len(answers) == 1)
    if not verdict:
        assert len(set(confirmed(tree, verdict, complete))) == 2
        assert changes(*verdict.counterexample) == [name]


@given(TREES, st.booleans(), st.booleans())
def test_monotonic(tree, increasing, complete):
    def heights(rows):
        found = [row["p"] for row in pt.predict_proba(tree, rows)] if tree.classes else pt.predict(tree, rows)
        return [height if increasing else -height for height in found]

    verdict = pt.monotonic(tree, "x", increasing, "p" if tree.classes else None, complete=complete)
    levels = [heights(all_rows(complete, x=[value])) for value in range(4)]
    assert bool(verdict) == all(a <= b for low, high in pairwise(levels) for a, b in zip(low, high))
    if not verdict:
        assert confirmed(tree, verdict, complete)
        (low, high), (before, after) = verdict.counterexample, heights(verdict.counterexample)
        assert (changes(low, high), low["x"] < high["x"], before > after) == (["x"], True, True)


NAMES_UNSEEN = pytest.mark.filterwarnings("ignore:.*taken as an unseen value")
WHERE = st.fixed_dictionaries(
    {},
    optional={
        "x": st.sampled_from([((None, 1), [0, 1]), ((1, 2), [1, 2]), ([2, None], [2, 3]), (1, [1]), (None, [None])]),
        "colour": st.sampled_from(
            [("red", ["red"]), ({"teal", "blue"}, ["teal", "blue"]), (["red", None], ["red", None])]
        ),
    },
)


@NAMES_UNSEEN
@given(TREES, WHERE, st.booleans(), st.data())
def test_always(tree, where, complete, draws):
    allowed = {name: values for name, (_, values) in where.items()}
    complete = complete and not any(None in values for values in allowed.values())
    found = outcomes(tree, complete, **allowed)
    label = draws.draw(st.sampled_from(sorted(found)))
    verdict = pt.always(tree, label, {name: given for name, (given, _) in where.items()}, complete=complete)
    assert bool(verdict) == (found == {label})
    if not verdict:
        assert confirmed(tree, verdict, complete) != [label]
        [row] = verdict.counterexample
        for name, values in allowed.items():
            assert row[name] in values or (name == "x" and min(values) - 1 < row[name] <= max(values))
    assert pt.always(
        tree,
        found if tree.classes else (min(found), max(found)),
        {n: g for n, (g, _) in where.items()},
        complete=complete,
    )


@NAMES_UNSEEN
@given(TREES, ROWS, st.sampled_from([0, 1, 2, {"x": 1}, {"y": 2, "colour": ["red", "teal"]}]))
def test_robust(tree, row, radius):
    radii = radius if isinstance(radius, dict) else {"x": radius, "y": radius}
    near = {name: [cell] for name, cell in row.items()}
    for name, reach in radii.items():
        if name == "colour":
            near[name] += reach
        elif row[name] is not None:
            near[name] = range(row[name] - reach, row[name] + reach + 1)
    verdict = pt.robust(tree, row, radius)
    assert bool(verdict) == (len(outcomes(tree, **near)) == 1)
    if not verdict:
        assert len(set(confirmed(tree, verdict, False))) == 2
        original, moved = verdict.counterexample
        assert original == row
        for name in changes(row, moved):
            assert moved[name] in near[name] if name == "colour" else abs(moved[name] - row[name]) <= radii[name]


def stump(test, **ways):
    return Tree(Split(test, (Leaf("a"), Leaf("b")), **ways))


def test_the_smallest_differences_are_found():
    assert pt.equivalent(stump(Threshold("x", 0.3)), stump(Threshold("x", nextafter(0.3, inf)))).counterexample == (
        {"x": 0.1 + 0.2},
    )
    assert pt.equivalent(stump(Threshold("x", 2**60)), stump(Threshold("x", 2**60 + 1))).counterexample == (
        {"x": 2**60 + 1},
    )
    assert pt.equivalent(stump(Threshold("x", 1)), stump(Threshold("x", 1), missing=1)).counterexample == ({"x": None},)
    assert not pt.equivalent(Tree(Leaf(True)), Tree(Leaf(1)))
    for values, fresh in (("unseen", "v"), "unseen_"), ((0, 1), 2):
        one, other = stump(Category("x", values)), stump(Category("x", values), unseen=1, missing=0)
        assert pt.equivalent(one, other).counterexample == ({"x": fresh},)
    assert pt.equivalent(stump(Category("x", (False, True))), stump(Category("x", (False, True)), unseen=1, missing=0))


def test_trees_with_other_features_are_compared_on_all():
    [row] = pt.equivalent(stump(IsMissing("x")), stump(Threshold("y", 1))).counterexample
    assert set(row) == {"x", "y"}
    assert not pt.equivalent(stump(IsMissing("x")), stump(Threshold("x", 1)))
    assert pt.equivalent(stump(Category("x", ("u", "v"))), stump(Category("x", ("w", "v"))))
    with pytest.raises(pt.DataError, match="same kind"):
        pt.equivalent(stump(Category("x", ("u", "v"))), stump(Threshold("x", 1)))


def test_a_claim_that_cannot_cover_the_blends_says_so(monkeypatch):
    monkeypatch.setattr(walker, "BLEND_STEPS", 3)
    tree = pt.fit(table("vote"), pt.C45())
    twin = evolve(tree, root=evolve(tree.root, impurity=None))
    with pytest.raises(pt.OptionError, match="complete=True"):
        pt.equivalent(tree, twin)
    with pytest.raises(pt.OptionError, match="complete=True"):
        pt.counterfactual(tree, [None] * 16, "republican")
    assert pt.equivalent(tree, twin, complete=True)
    assert pt.always(tree, "democrat", {"physician-fee-freeze": "n"})


def test_a_blend_is_compared_with_the_rows_above_it():
    def blend(*values):
        return Split(Threshold("y", 0), [Leaf(value, weight=1) for value in values], missing=None, weight=2)

    heavy = evolve(blend(0.0, 10.0), children=(Leaf(0.0, weight=1), Leaf(10.0, weight=9)))
    tree = Tree(Split(Threshold("x", 0), (heavy, blend(0.0, 10.0)), missing=None))
    assert pt.monotonic(tree, "x", complete=True)
    assert pt.monotonic(tree, "x").outcomes == (9, 5)


def test_an_infinite_cell_does_not_move():
    assert pt.robust(stump(Threshold("x", 1)), {"x": inf}, 5)


def test_a_radius_may_name_one_category():
    tree = stump(Category("x", ("low", "high")))
    assert pt.robust(tree, {"x": "low"}, {"x": "high"}).counterexample[1] == {"x": "high"}


def test_the_chain():
    tree = chain()
    assert pt.equivalent(tree, evolve(tree, root=evolve(tree.root, impurity=None)))
    assert not pt.monotonic(tree, "x")
    assert not pt.independent(tree, "x")
    assert pt.always(tree, 1, {"x": (1499, None)})
    assert pt.robust(tree, [1498], 0.4)
    assert pt.simplify(tree) == tree
    assert len(pt.rules(tree)) == 1500
    assert pt.explain(tree, [1499]).reason == {"x": 1499}
    assert pt.counterfactual(tree, [1499], 0) == {"x": 1498}


TREE = evolve(stump(Threshold("x", 1)), features=(Feature("x", "number"), Feature("c", "category", ("u",))))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pt.independent(TREE, "z"), "no feature 'z'"),
        (lambda: pt.monotonic(TREE, "c", label="a"), "no order"),
        (lambda: pt.monotonic(TREE, "x"), "label="),
        (lambda: pt.monotonic(TREE, "x", label="z"), "the classes are"),
        (lambda: pt.always(TREE, "z"), "the classes are"),
        (lambda: pt.always(TREE, "a", {"x": (2, 1)}), "range"),
        (lambda: pt.always(TREE, "a", {"x": {1, 2}}), "range"),
        (lambda: pt.always(TREE, "a", {"c": []}), "one or more"),
        (lambda: pt.always(TREE, "a", {"x": "1"}), "holds numbers"),
        (lambda: pt.always(TREE, "a", {"x": None}, complete=True), "rules out"),
        (lambda: pt.robust(TREE, {"x": 1}, -1), "at least 0"),
        (lambda: pt.robust(TREE, {"x": 1}, {"x": -1}), "at least 0"),
        (lambda: pt.robust(TREE, {"x": None}, 1, complete=True), "rules out"),
        (lambda: pt.counterfactual(TREE, {"x": 1}, "b", fixed=["z"]), "no feature 'z'"),
    ],
)
def test_a_claim_that_means_nothing_is_refused(call, message):
    with pytest.raises(pt.PuretreeError, match=message):
        call()


def test_a_mistyped_category_does_not_pass_for_an_unseen_one():
    with pytest.raises(pt.OptionError, match="no category 'U'"):
        pt.always(TREE, "a", {"c": "U"})
    with pytest.warns(pt.DataWarning, match="no category 'v'"):
        assert not pt.always(TREE, "a", {"c": "v"})
