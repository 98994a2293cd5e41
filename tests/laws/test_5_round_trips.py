"""Lesson 5: go there and back.

Whatever can be written must read back equal, and a function that promises to keep something must keep it. These laws
need no learner: `trees` draws stranger trees than any learner grows.
"""

import pickle
from copy import deepcopy

from hypothesis import given
from hypothesis import strategies as st

import puretree as pt
from puretree.testing import rows_for, trees
from tests.laws.cases import MODEL_CASES, TREE_CASES

DRAWN_TREES = st.one_of(
    trees(blending=True),
    trees(blending=True, probabilities=True),
    trees(blending=True, classes="pq", costs=True),
    trees(blending=True, task="regression"),
)


@given(DRAWN_TREES | MODEL_CASES.map(lambda case: pt.fit(*case)))
def test_json_and_pickle_give_an_equal_model(model):
    for copy in pt.from_json(pt.to_json(model)), pickle.loads(pickle.dumps(model)):
        assert (copy, hash(copy)) == (model, hash(model))
        assert pt.to_json(copy) == pt.to_json(model)  # Equality would let 1 pass for 1.0.


@given(TREE_CASES)
def test_no_function_changes_its_arguments(case):
    """Compare with a deep copy from before. The object itself would be equal to itself, whatever was done to it."""
    data, learner = case
    rows = [list(row) for row in data.rows]
    before = deepcopy((data, learner, rows))
    tree = pt.fit(data, learner)
    written = pt.to_json(tree)
    pt.predict(tree, rows), pt.explain(tree, rows[0]), pt.simplify(tree), pt.prune(tree, node=0), pt.rules(tree)
    assert ((data, learner, rows), pt.to_json(tree)) == (before, written)


@given(DRAWN_TREES, st.data())
def test_simplify_gives_an_equivalent_tree_and_is_done_at_once(tree, draws):
    """The proof covers every row. The sampled row is there in case the prover and `simplify` share a mistake."""
    simple, row = pt.simplify(tree), draws.draw(rows_for(tree))
    assert pt.equivalent(simple, tree)
    assert pt.predict_one(simple, row) == pt.predict_one(tree, row)
    assert pt.simplify(simple) == simple
