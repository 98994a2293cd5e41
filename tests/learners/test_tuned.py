"""The tuned searches grow the very tree that the plain sweep grows, ties included."""

from random import Random

import pytest
from attrs import evolve
from hypothesis import given
from hypothesis import strategies as st

import puretree as pt
from puretree.testing import datasets
from tests.support import table

PLAIN = {"gini": pt.gini, "entropy": pt.entropy, "squared_error": pt.variance}


def check(data, learner):
    assert pt.fit(data, learner) == pt.fit(data, evolve(learner, criterion=PLAIN[learner.criterion]))


def learner_for(data, criterion, **options):
    return pt.Cart(criterion=criterion, **options) if data.classes else pt.RegressionCart(**options)


@given(
    st.sampled_from(["classification", "regression"]).flatmap(
        lambda task: datasets(task=task) | datasets(task=task, weights=True)
    ),
    st.sampled_from(["gini", "entropy"]),
    st.integers(1, 3),
    st.sampled_from([None, 4]),
)
def test_small_tables(data, criterion, least, most):
    check(data, learner_for(data, criterion, min_samples_leaf=least, max_leaf_nodes=most))


def large_table(random):
    """Return a table large enough for the bounds, lanes and rankings, which a drawn one would rarely be."""
    size, classes = random.choice([40, 130, 400]), random.choice([2, 2, 3, 5])
    makers = [
        lambda: round(random.gauss(0, 1), 2),
        lambda: random.randrange(random.choice([2, 40])),
        lambda: random.randrange(6),
        lambda: random.choice("abcd"),
        lambda: random.choice("abcdef"),
        lambda: f"v{random.randrange(16 if size > 100 else 3)}",
    ]
    columns = [
        [None if random.random() < gaps else make() for _ in range(size)]
        for make in random.choices(makers, k=random.randint(1, 3))
        for gaps in [random.choice([0, 0, 0.1, 0.5])]
    ]
    rows, noise = list(zip(*columns)), random.choice([0.03, 0.5, 1])
    labels = [
        random.randrange(classes) if random.random() < noise else sum(str(row[0])[:2].encode()) % classes
        for row in rows
    ]
    weights = random.choice([None, None, [random.choice([0.1, 0.2, 0.3, 7.5]) for _ in rows]])
    if random.random() < 0.3:
        return pt.dataset(
            rows, [1e6 * (classes == 3) + label / 10 for label in labels], weights=weights, task="regression"
        )
    return pt.dataset(rows, labels, weights=weights)


@given(st.integers(0, 10**6), st.sampled_from(["gini", "entropy"]), st.sampled_from([1, 1, 2, 15]))
def test_large_tables(seed, criterion, least):
    data = large_table(Random(seed))
    check(data, learner_for(data, criterion, min_samples_leaf=least, max_depth=3))


@given(st.integers(0, 10**6))
def test_id3_shares_them(seed):
    data, learner = large_table(Random(seed)), pt.Id3(max_depth=3)
    if data.classes:
        for name in "entropy", "gini":
            assert pt.fit(data, evolve(learner, impurity=name)) == pt.fit(data, evolve(learner, impurity=PLAIN[name]))


@pytest.mark.parametrize("name", ["pima", "glass", "titanic", "soybean", "car", "labor", "cpu_vendor"])
def test_real_tables_at_full_depth(name):
    check(table(name), learner_for(table(name), "gini"))


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_is_missing_is_tried_among_many_categories(task):
    data = pt.dataset([[f"v{n}"] for n in range(14)] + [[None]] * 10, [0, 1] * 7 + [0] * 7 + [1] * 3, task=task)
    check(data, learner_for(data, "gini", min_samples_leaf=10))


@given(st.integers(0, 10**6), st.sampled_from([1, 1, 4]))
def test_regression_on_many_few_valued_columns(seed, least):
    random = Random(seed)
    size, counts = random.choice([5, 30, 120]), random.choices([2, 2, 3, 9], k=5)
    rows = [[random.randrange(count) for count in counts] + [random.choice([None, *range(30)])] for _ in range(size)]
    targets = [row[1] - random.choice([0, 0.1, 7]) for row in rows]
    weights = random.choice([None, [random.choice([0.1, 2]) for _ in rows]])
    check(pt.dataset(rows, targets, weights=weights, task="regression"), pt.RegressionCart(min_samples_leaf=least))


def test_more_classes_than_a_tag_holds():
    random = Random(0)
    check(
        pt.dataset([[random.random(), n % 3] for n in range(300)], [f"c{n % 150}" for n in range(300)]),
        pt.Cart(max_depth=2),
    )


@pytest.mark.parametrize("learner", [pt.Cart(), pt.Cart(criterion="entropy"), pt.RegressionCart()])
def test_weights_far_apart_lose_no_row(learner):
    data = pt.dataset([[n] for n in range(60)], [n // 7 % 2 for n in range(60)], weights=[1e100, 1e-300, 1.0] * 20)
    assert pt.predict(pt.fit(data, learner), data) == list(data.targets)
