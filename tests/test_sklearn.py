import numpy as np
import pandas as pd
import pytest
from sklearn import tree as theirs
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.estimator_checks import parametrize_with_checks

import puretree as pt
from puretree.sklearn import EXPECTED_FAILED_CHECKS, DecisionTreeClassifier, DecisionTreeRegressor
from puretree.testing import check_tree
from tests.support import splits

DATA = pt.example("penguins")
FRAME = pd.DataFrame(DATA.rows, columns=[feature.name for feature in DATA.features])


@parametrize_with_checks(
    [DecisionTreeClassifier(), DecisionTreeRegressor()], expected_failed_checks=lambda _: EXPECTED_FAILED_CHECKS
)
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("learner", [pt.Cart(), pt.Id3(), pt.C45(), pt.Optimal(), pt.Pruned(pt.Cart())])
@pytest.mark.parametrize("table", [FRAME, [list(row) for row in DATA.rows]], ids=["frame", "lists"])
def test_any_learner_with_text_and_gaps(learner, table):
    estimator, tree = DecisionTreeClassifier(learner=learner).fit(table, DATA.targets), pt.fit(DATA, learner)
    assert estimator.predict(table).tolist() == pt.predict(tree, DATA)
    assert estimator.predict_proba(table).tolist() == [list(row.values()) for row in pt.predict_proba(tree, DATA)]
    assert estimator.feature_importances_.tolist() == list(pt.importances(tree).values())


def test_balanced_means_what_it_does_in_scikit_learn():
    ours, peer = (
        kind(class_weight="balanced").fit([[0]] * 3, [0, 0, 1], sample_weight=[1, 1, 5]).predict_proba([[0]])
        for kind in (DecisionTreeClassifier, theirs.DecisionTreeClassifier)
    )
    assert np.allclose(ours, peer)


def test_a_grid_search_over_a_pipeline():
    pipeline = make_pipeline(FunctionTransformer(), DecisionTreeClassifier(learner=pt.Pruned(pt.Id3())))
    search = GridSearchCV(pipeline, {"decisiontreeclassifier__max_depth": np.array([1, 3])}, cv=3).fit(
        FRAME, DATA.targets
    )
    assert (search.best_estimator_[-1].get_depth(), search.best_score_ > 0.9) == (3, True)
    with pytest.raises(pt.OptionError, match="C45 has no option max_depth"):
        DecisionTreeClassifier(learner=pt.C45(), max_depth=2).fit(FRAME, DATA.targets)


@pytest.mark.parametrize("kind", [theirs.DecisionTreeClassifier, theirs.DecisionTreeRegressor])
@pytest.mark.parametrize("scale", [1, 1e-3, 1e9])
def test_from_sklearn_agrees_on_and_beside_every_threshold(kind, scale):
    random = np.random.default_rng(0)
    rows = np.column_stack([random.normal(size=300), random.integers(-3, 3, 300) + 0.5, np.ones(300)]) * scale
    rows[random.random(rows.shape) < 0.1] = np.nan
    estimator = kind(random_state=0).fit(rows, random.integers(3, size=300), sample_weight=random.random(300) + 0.1)
    tree, probes = pt.from_sklearn(estimator), [rows]
    assert {type(node.test) for node in splits(tree)} == {pt.Threshold, pt.IsMissing}
    for test in {node.test for node in splits(tree) if isinstance(node.test, pt.Threshold)}:
        for value in np.nextafter(test.value, -np.inf), test.value, np.nextafter(test.value, np.inf):
            probes.append(rows.copy())
            probes[-1][:, int(test.feature[1:])] = value
    probes = np.vstack(probes)
    assert pt.predict(tree, probes) == estimator.predict(probes).tolist()
    if tree.classes:
        assert np.allclose([list(row.values()) for row in pt.predict_proba(tree, rows)], estimator.predict_proba(rows))
    check_tree(tree)


def test_from_sklearn_keeps_names_and_refuses_what_is_no_single_tree():
    estimator = theirs.DecisionTreeClassifier().fit(pd.DataFrame({"age": [1, 2]}), ["a", "b"])
    assert pt.predict(pt.from_sklearn(estimator), [{"age": 2}]) == ["b"]
    for other in theirs.DecisionTreeClassifier(), theirs.DecisionTreeRegressor().fit([[1]], [[1, 2]]):
        with pytest.raises(pt.DataError):
            pt.from_sklearn(other)
