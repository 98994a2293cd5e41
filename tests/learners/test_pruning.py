import copy
from itertools import pairwise
from math import inf, sqrt

import pytest
from attrs import evolve
from hypothesis import given
from hypothesis import strategies as st

import puretree as pt
from puretree.data.folds import deal_folds, fold_rows
from puretree.testing import datasets
from tests.support import column, leaves, table

CASES = st.tuples(datasets(weights=True), st.sampled_from([pt.Cart(), pt.Id3(), pt.Cart(class_weight={})])) | st.tuples(
    datasets(task="regression", weights=True), st.just(pt.RegressionCart())
)


def is_cut_from(small, large):
    if isinstance(small, pt.Leaf):
        return small == (large if isinstance(large, pt.Leaf) else large.as_leaf())
    return evolve(small, children=large.children) == large and all(map(is_cut_from, small.children, large.children))


@given(CASES)
def test_the_path_is_nested_and_leaves_its_argument_alone(case):
    tree = pt.fit(*case)
    before, path = copy.deepcopy(tree), pt.pruning_path(tree)
    subtrees = [pt.prune(tree, alpha=step.alpha) for step in path]
    assert tree == before == subtrees[0]
    assert [subtree.n_leaves for subtree in subtrees] == [step.n_leaves for step in path]
    assert path[-1].n_leaves == 1
    assert all(is_cut_from(small.root, large.root) for large, small in pairwise(subtrees))


@given(CASES, st.sampled_from([0.001, 0.02, 0.1, 5]))
def test_no_subtree_is_cheaper(case, alpha):
    tree = pt.fit(*case)

    def as_leaf(node):
        return node.weight / tree.root.weight * node.impurity + alpha

    cheapest = pt.fold(tree.root, as_leaf, lambda node, below: min(as_leaf(node), sum(below)))
    assert sum(map(as_leaf, leaves(pt.prune(tree, alpha=alpha)))) == pytest.approx(cheapest)


@given(CASES, st.booleans())
def test_the_table_is_what_pruning_each_fold_at_each_alpha_gives(case, one_se):
    data, learner = case
    found = pt.pruning_table(data, pt.Pruned(learner, folds=3, seed=1, one_se=one_se))
    alphas = [step.alpha for step in pt.pruning_path(pt.fit(data, learner))]
    assert [row.alpha for row in found][:-1] == pytest.approx([sqrt(a * b) for a, b in pairwise(alphas)])
    folds = [
        (pt.fit(data.take(kept), learner), data.take(held)) for kept, held in fold_rows(deal_folds(data, 3, 1)) if kept
    ]
    for row in found if folds else ():
        losses = [
            (weight, guess != true if data.classes else (guess - true) ** 2)
            for tree, held in folds
            for guess, true, weight in zip(
                pt.predict(pt.prune(tree, 1e300 if row.n_leaves == 1 else row.alpha), held), held.targets, held.weights
            )
        ]
        total = sum(data.weights)
        mean = sum(weight * loss for weight, loss in losses) / total
        spread = sum(weight * (loss - mean) ** 2 for weight, loss in losses) / total
        assert row.error == pytest.approx(mean, abs=1e-9)
        assert row.standard_error == pytest.approx(sqrt(spread * sum(w * w for w in data.weights)) / total, abs=1e-3)
    least = min(row.error for row in found)
    best = [row for row in found if row.error <= least + 1e-9 * found[-1].error][-1]
    limit = best.error + best.standard_error * one_se + 1e-9 * found[-1].error
    assert found.tree.n_leaves == min(row.n_leaves for row in found if row.error <= limit)


def test_class_weights_count_in_the_cross_validation():
    data = column([0] * 20, "a" * 15 + "b" * 5)
    assert [pt.pruning_table(data, pt.Cart(class_weight={"b": w}))[0].error for w in (1, 5)] == [0.25, 15 / 40]


def test_a_class_weight_may_name_a_class_whose_rows_weigh_nothing():
    data = column(range(11), "aaaaabbbbbc", weights=[1] * 10 + [0])
    assert pt.fit(data, pt.Pruned(pt.Cart(class_weight={"c": 2}))).n_leaves == 2


def test_ccp_alpha_is_prune():
    assert pt.fit(table("pima"), pt.Cart(ccp_alpha=0.01)) == pt.prune(pt.fit(table("pima")), alpha=0.01)


@pytest.mark.parametrize(
    "options", [{}, {"alpha": 1, "node": 1}, {"alpha": -1}, {"alpha": inf}, {"node": 3}, {"node": -1}]
)
def test_bad_requests_are_refused(options):
    with pytest.raises(pt.OptionError):
        pt.prune(pt.fit(column([1, 2], "ab")), **options)
