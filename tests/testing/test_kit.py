import pytest
from attrs import evolve
from hypothesis import find, settings

import puretree as pt
from puretree.testing import check_tree, datasets, rows_for, trees
from tests.support import column

DATA = column([1, 2, 2], "abb")
TREE = pt.fit(DATA)
PATIENT = settings(max_examples=2000)


def test_the_strategies_shrink_to_the_least():
    assert find(datasets(), lambda data: pt.fit(data).n_leaves > 1, settings=PATIENT).rows in [
        ((0,), (1,)),
        ((1,), (0,)),
    ]
    assert find(trees(), lambda tree: not pt.independent(tree, "x"), settings=PATIENT).n_nodes == 3


def test_rows_aim_at_thresholds_gaps_and_unseen_categories():
    tree = pt.fit(pt.dataset([[0.1, "u"], [0.7, "u"]], "ab"))
    for wanted in 0.4, 0.4000000000000001, None:
        assert find(rows_for(tree), lambda row, x=wanted: row["x0"] == x, settings=PATIENT) == {"x0": wanted, "x1": "u"}
    assert find(rows_for(tree, missing=False), lambda row: row["x1"] != "u", settings=PATIENT)["x1"] == "unseen"


def with_leaf(**changes):
    return evolve(
        TREE, root=evolve(TREE.root, children=(evolve(TREE.root.children[0], **changes), TREE.root.children[1]))
    )


@pytest.mark.parametrize(
    ("tree", "data", "message"),
    [
        (with_leaf(weight=2), None, "node 0: its children weigh"),
        (with_leaf(prediction="b"), None, "node 1: it does not predict"),
        (with_leaf(prediction="b", counts={"b": 1}), None, "node 0: its children's"),
        (pt.Tree(pt.Leaf("a", weight=2, counts={"a": 1})), None, "node 0: its counts add up"),
        (TREE, column([1, 1, 2], "abb"), "node 1: rows of weight"),
        (TREE, column([1, 2, 2], "aab"), "node 2: .* reach it"),
        (pt.fit(column([1], [0.5]), pt.RegressionCart()), column([1], [0.6]), "node 0: its rows' mean"),
    ],
)
def test_check_tree_finds_what_is_wrong(tree, data, message):
    with pytest.raises(AssertionError, match=message):
        check_tree(tree, data)
