"""What holds of every grown tree, each law with its conditions."""

import os
import sys
from collections import Counter
from itertools import combinations

import pytest
from attrs import evolve
from hypothesis import given
from hypothesis import strategies as st

import puretree as pt
from puretree.testing import check_tree, datasets, rows_for
from tests.support import leaves, right, run, splits

GREEDY = st.sampled_from(
    [
        pt.Cart(),
        pt.Cart(criterion="entropy"),
        pt.Id3(),
        pt.Id3(criterion="gain_ratio", thresholds="mean"),
        pt.Id3(thresholds="median"),
    ]
)
ANY = GREEDY | st.sampled_from(
    [pt.C45(), pt.C45(prune=False, min_weight=1), pt.Pruned(pt.Cart()), pt.Pruned(pt.Id3()), pt.Optimal()]
)
NUMERIC = st.tuples(
    datasets(task="regression", weights=True), st.sampled_from([pt.RegressionCart(), pt.Pruned(pt.RegressionCart())])
)
CASES = st.tuples(datasets(weights=True), ANY) | NUMERIC


@given(
    st.tuples(datasets(consistent=True), GREEDY)
    | st.tuples(datasets(task="regression", consistent=True), st.just(pt.RegressionCart()))
)
def test_leaves_are_pure_at_full_depth_when_equal_rows_have_equal_labels(case):
    assert right(pt.fit(*case), case[0]) == len(case[0])


@given(CASES)
def test_counts_add_up_and_round_trips_are_equal(case):
    check_tree(pt.fit(*case), case[0])


@given(
    datasets(), st.integers(0, 3), st.integers(2, 6), st.integers(1, 4), st.integers(1, 5), st.sampled_from([0, 0.05])
)
def test_limits_hold(data, depth, split, leaf, most, decrease):
    limits = {"min_samples_split": split, "min_samples_leaf": leaf, "min_impurity_decrease": decrease}
    tree = pt.fit(data, pt.Cart(max_depth=depth, max_leaf_nodes=most, **limits))
    assert tree.depth <= depth
    assert tree.n_leaves <= most
    for node in splits(tree):
        assert node.weight >= split
        assert min(child.weight for child in node.children) >= leaf
        saved = node.weight * node.impurity - sum(child.weight * child.impurity for child in node.children)
        assert saved / len(data) >= decrease - 1e-9
    tree = pt.fit(data, pt.Id3(max_depth=depth, min_samples_split=split))
    assert tree.depth <= depth
    assert all(node.weight >= split for node in splits(tree))


def left_sets(cells, kind):
    """Yield every set of values that one test can send left."""
    known = sorted(set(cells) - {None})
    if kind == "number":
        sets = [known[:end] for end in range(len(known) + 1)]
    else:
        sets = [some for size in range(len(known) + 1) for some in combinations(known, size)]
    for values in sets:
        yield set(values)
        yield {*values, None}


@given(
    st.tuples(
        datasets(weights=True), st.sampled_from([(pt.Cart(), pt.gini), (pt.Cart(criterion="entropy"), pt.entropy)])
    )
    | st.tuples(datasets(task="regression", weights=True), st.just((pt.RegressionCart(), pt.variance))),
    st.integers(1, 3),
)
def test_every_split_is_a_best_one(case, least):
    data, (learner, criterion) = case

    def cost(rows):
        counts = Counter()
        for row in rows:
            counts[data.targets[row]] += data.weights[row]
        return counts.total() * criterion(counts)

    pending = [(pt.fit(data, evolve(learner, min_samples_leaf=least)).root, range(len(data)))]
    while pending:
        node, rows = pending.pop()
        ways = [
            ([row for row in rows if cells[row] in left], [row for row in rows if cells[row] not in left])
            for feature, cells in zip(data.features, data.columns)
            for left in left_sets([cells[row] for row in rows], feature.kind)
        ]
        costs = [cost(one) + cost(other) for one, other in ways if min(len(one), len(other)) >= least]
        if isinstance(node, pt.Leaf):
            assert not costs or len({data.targets[row] for row in rows}) == 1
            continue
        parts = [[row for row in rows if node.route(data.column(node.test.feature)[row]) == at] for at in (0, 1)]
        assert sum(map(cost, parts)) == pytest.approx(min(costs), abs=1e-8)
        pending += zip(node.children, parts)


@given(datasets(weights=True, max_features=2))
def test_id3_takes_the_most_gain_wherever_missing_values_go(data):
    def counts(rows):
        return sum((Counter({data.targets[row]: data.weights[row]}) for row in rows), Counter())

    rows, gains = range(len(data)), []
    for feature, cells in zip(data.features, data.columns):
        known = set(cells) - {None}
        ways = [[cell is None for cell in cells]]
        if feature.kind == "number":
            ways += [[cell in left for cell in cells] for left in left_sets(cells, "number")]
        ways += [[home if cell is None else cell for cell in cells] for home in known if feature.kind == "category"]
        for way in ways:
            gains.append(
                pt.information_gain(counts(rows), [counts(r for r in rows if way[r] == at) for at in set(way)])
            )
    root = pt.fit(data, pt.Id3(max_depth=1)).root
    parts = [Counter(dict(child.counts)) for child in getattr(root, "children", [root])]
    assert pt.information_gain(counts(rows), parts) == pytest.approx(max(gains), abs=1e-9)


@given(CASES, st.randoms())
def test_row_order_changes_no_byte(case, random):
    data, learner = case
    shuffled = data.take(random.sample(range(len(data)), len(data)))
    assert pt.to_json(pt.fit(shuffled, learner)) == pt.to_json(pt.fit(data, learner))


def test_hash_seed_changes_no_byte():
    script = """import puretree as pt
for learner in pt.Cart(), pt.Id3(), pt.C45(), pt.Optimal(), pt.Pruned(pt.Cart()):
    for data in pt.example("weather"), pt.example("penguins"), pt.dataset([[0], [0]], ["cat", "dog"]):
        tree = pt.fit(data, learner)
        print(tree, repr(tree), pt.to_json(tree), pt.to_sql(tree), pt.to_c(tree), pt.draw(tree), pt.rules(tree))"""
    assert (
        len(
            {
                run(sys.executable, "-X", "utf8", "-c", script, env={**os.environ, "PYTHONHASHSEED": seed})
                for seed in "012"
            }
        )
        == 1
    )


@given(
    st.tuples(datasets(), GREEDY | st.just(pt.Cart(class_weight="balanced")))
    | st.tuples(datasets(task="regression"), st.just(pt.RegressionCart())),
    st.data(),
)
def test_without_limits_a_weight_is_a_repeated_row(case, draws):
    data, learner = case
    weights = [1, *draws.draw(st.lists(st.integers(0, 3), min_size=len(data) - 1, max_size=len(data) - 1))]
    rows = [row for row, weight in enumerate(weights) for _ in range(weight)]
    repeated = pt.fit(data.take(rows), learner)
    weighted = pt.fit(evolve(data, weights=tuple(weights)), learner)
    assert pt.predict(weighted, data.take(rows)) == pt.predict(repeated, data.take(rows))
    if weighted.features == repeated.features:  # Else `take` has kept a category that only absent rows had.
        assert weighted.root == repeated.root


@given(datasets(), st.sampled_from([pt.Cart(max_depth=2), pt.Id3(max_depth=2), pt.Cart(min_samples_leaf=3)]))
def test_an_increasing_transform_changes_no_training_prediction_at_best_cuts(data, learner):
    rows = [[cell if cell is None or isinstance(cell, str) else 3**cell for cell in row] for row in data.rows]
    changed = pt.dataset(rows, data.targets)
    assert pt.predict(pt.fit(changed, learner), changed) == pt.predict(pt.fit(data, learner), data)


@given(datasets(weights=True), ANY, st.data())
def test_probabilities_sum_to_one_whatever_is_missing(data, learner, draws):
    tree = pt.fit(data, learner)
    [shares] = pt.predict_proba(tree, [draws.draw(rows_for(tree))])
    assert sum(shares.values()) == pytest.approx(1)


@given(datasets(), ANY)
def test_progress_rises_to_one(data, learner):
    shares = []
    assert leaves(pt.fit(data, learner, progress=shares.append))
    assert (shares, shares[-1]) == (sorted(shares), 1)
    assert shares[0] >= 0
