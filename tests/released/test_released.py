"""What release 0.1.0 saved still opens and predicts, and its learners still grow the same trees."""

import gzip
import json
import pickle
from functools import cache

import pytest
from sklearn.base import clone

import puretree as pt
from puretree.data import copies
from tests.released.pin import read
from tests.support import ROOT


def saved(name):
    return gzip.decompress((ROOT / "tests" / "fixtures" / "released_0_1_0" / f"{name}.gz").read_bytes())


@cache
def unpickled(name):
    return pickle.loads(saved(f"{name}.pickle"))


CASES = json.loads(saved("models.json"))
each_case = pytest.mark.parametrize(
    "number", range(len(CASES)), ids=[f"{case['table']} {case['weighted']} {case['learner']}" for case in CASES]
)


@each_case
def test_a_model_file_and_a_pickle_open_whole_and_predict_as_they_did(number):
    case, (_, tree) = CASES[number], unpickled("learners_and_trees")[number]
    assert tree == pt.from_json(case["file"]) == pt.from_json(pt.to_json(tree))
    assert json.loads(pt.to_json(tree))["nodes"] == json.loads(case["file"])["nodes"]
    assert pt.predict(tree, case["rows"]) == case["predictions"]
    if tree.classes:
        assert [list(row.values()) for row in pt.predict_proba(tree, case["rows"])] == case["probabilities"]


@each_case
def test_a_pickled_learner_grows_the_tree_that_it_grew(number, monkeypatch):
    # The release dealt copies of a row to different folds. Where a table has none, this changes nothing.
    monkeypatch.setattr(copies, "CHANCE", 1e-300)
    case, (learner, tree) = CASES[number], unpickled("learners_and_trees")[number]
    assert learner == eval(case["learner"], {name: getattr(pt, name) for name in dir(pt) if name in case["learner"]})
    assert pt.fit(read(case["table"], case["weighted"]), learner) == tree


def test_pickled_estimators_predict_and_fit_again():
    for estimator, name, rows, predictions in unpickled("estimators"):
        data = read(name, False)
        assert estimator.predict(rows).tolist() == predictions
        assert clone(estimator).fit([list(row) for row in data.rows], list(data.targets)).tree_ == estimator.tree_


def test_a_pickled_dataset_is_whole():
    assert unpickled("dataset") == pt.example("penguins")
    assert pt.fit(unpickled("dataset").take(range(0, 344, 2))).n_leaves > 1
