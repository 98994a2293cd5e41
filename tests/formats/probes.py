"""Models and rows that try an export hard, and the check of its answers."""

from math import inf, nan, nextafter
from random import Random

import numpy as np
import pytest
from attrs import evolve
from hypothesis import strategies as st

import puretree as pt
from puretree.model.walks import revised
from puretree.testing import trees
from tests.support import splits

LABELS = "p", "q", "r"


@st.composite
def models(draw, **options):
    """Draw trees and forests: with and without blends, probabilities of their own, costs and a favoured class."""
    task = draw(st.sampled_from(["classification", "classification", "classification", "regression"]))
    classes = draw(st.sampled_from([LABELS, LABELS[:2]]))
    shapes = trees(task=task, classes=classes, blending=draw(st.booleans()), max_depth=3, **options)
    members = [draw(shapes) for _ in range(draw(st.sampled_from([1, 1, 2, 3])))]
    if task == "classification" and draw(st.booleans()):
        members = [smoothed(tree, draw(st.sampled_from([0.1, 1, 5]))) for tree in members]
    model = members[0] if len(members) == 1 and draw(st.integers(0, 3)) else pt.Forest(members)
    if task == "regression" or draw(st.booleans()):
        return model
    if len(classes) == 2:
        return pt.with_threshold(model, draw(st.sampled_from(classes)), draw(st.sampled_from([0.5, 0.25, 1 / 3, 0, 1])))
    pairs = st.tuples(st.sampled_from(classes), st.sampled_from(classes))
    return pt.with_costs(model, draw(st.dictionaries(pairs, st.sampled_from([0, 0.5, 2, 7]), min_size=1)))


def smoothed(tree, prior):
    """Pull each node's probabilities towards the last class, which its prediction may then go against."""

    def answer(number):
        counts = {label: tree.outline.nodes[number].counts[label] for label in tree.classes}
        counts[tree.classes[-1]] += prior
        return {"probabilities": {label: count / sum(counts.values()) for label, count in counts.items()}}

    return evolve(tree, root=revised(tree.outline, answer))


def doubles_beside(cut):
    return [cut, nextafter(cut, -inf), nextafter(cut, inf)]


def singles_beside(cut):
    """Return the shortest decimals of the 4-byte floats around a number, as NumPy prints them."""
    single = np.float32(cut)
    return [float(str(x)) for x in (single, *(np.nextafter(single, np.float32(end)) for end in (-inf, inf)))]


def wholes_beside(cut):
    return [int(cut) - 1, int(cut), int(cut) + 1]


def probing_rows(model, count=150, bases=(), beside=doubles_beside, extremes=(nan, inf, -inf)):
    """Return rows on and beside thresholds, with gaps, NaN, infinities and unseen categories."""
    random = Random(0)
    pools = {f.name: [*f.values, None, {"text": "un'seen", "booleans": True}.get(f.holds, 77)] for f in model.features}
    for test in (node.test for tree in model.trees for node in splits(tree) if isinstance(node.test, pt.Threshold)):
        pools[test.feature] += beside(test.value)
    for feature in model.features:
        pools[feature.name] += extremes if feature.is_number else ()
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


def assert_agrees(answers, model, rows, *, in_floats=False):
    """Classes and leaves must be the model's. So must numbers, to the last bit unless they are `in_floats`."""

    def near(numbers):
        return pytest.approx(numbers, rel=1e-5, abs=1e-6) if in_floats else numbers

    predictions = pt.predict(model, rows)
    assert answers.predictions == (predictions if model.classes else near(predictions))
    if answers.probabilities is not None:
        for found, shares in zip(answers.probabilities, pt.predict_proba(model, rows), strict=True):
            assert found == near(list(shares.values())[: len(found)])
    assert answers.leaves is None or answers.leaves == pt.apply(model, rows)
