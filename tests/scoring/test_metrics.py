import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

import puretree as pt
from tests.support import column, reference, table


def test_the_iris_labels():
    labels = reference("studies")["iris_labels"]["train"]
    scores = pt.score(labels["y_true"], labels["y_pred"])
    found = scores.accuracy, scores.precision.weighted, scores.f1.weighted, scores.auc.macro
    assert found == pytest.approx((0.941667, 0.943376, 0.942111, 0.956504), abs=5e-7)
    assert [[scores.confusion[true][guess] for guess in range(3)] for true in range(3)] == labels["confusion"]
    assert "AUC comes from the predicted labels" in str(scores)


LABEL, WEIGHT = st.sampled_from("abc"), st.sampled_from([1, 2, 0.5])


@given(st.lists(st.tuples(LABEL, LABEL, WEIGHT, st.sampled_from([0, 0.25, 0.5, 1])), min_size=1))
def test_class_scores_are_scikit_learns(rows):
    truth, guesses, weights, chances = zip(*rows)
    scores = pt.score(truth, guesses, weights=weights, probabilities=[{"a": p, "b": 1 - p} for p in chances])
    for average in "macro", "weighted":
        theirs = metrics.precision_recall_fscore_support(
            truth, guesses, average=average, sample_weight=weights, zero_division=0
        )
        assert [getattr(m, average) for m in (scores.precision, scores.recall, scores.f1)] == pytest.approx(theirs[:3])
    if "a" in truth and len(set(truth)) > 1:
        area = metrics.roc_auc_score([label == "a" for label in truth], chances, sample_weight=weights)
        assert scores.auc.per_class["a"] == pytest.approx(area)
        assert pt.roc_curve(truth, chances, "a", weights=weights).auc == pytest.approx(area)


@given(st.lists(st.tuples(st.integers(-3, 3), st.integers(-3, 3), WEIGHT), min_size=2))
def test_number_scores_are_scikit_learns(rows):
    truth, guesses, weights = zip(*rows)
    scores = pt.score(truth, guesses, weights=weights, task="regression")
    peers = metrics.r2_score, metrics.root_mean_squared_error, metrics.mean_absolute_error
    assert [scores.r2, scores.rmse, scores.mae] == pytest.approx(
        [f(truth, guesses, sample_weight=weights) for f in peers]
    )


def test_undefined_figures_are_zero_and_marked():
    scores = pt.score("aa", "az")
    assert (scores.accuracy, scores.classes, scores.recall.undefined) == (0.5, ("a", "z"), ("z",))
    assert "0.0000*" in str(scores)
    assert [pt.score([0.1] * 3, [guess] * 3).r2 for guess in (0.1, 0.2)] == [1, 0]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pt.score("ab", "a"), "2 rows, but y_pred has 1"),
        (lambda: pt.score([], []), "empty"),
        (lambda: pt.score([1], ["1"]), "numbers, but the predictions are text"),
        (lambda: pt.score("a", "a", probabilities=[[1]]), "row 0 of probabilities"),
        (lambda: pt.roc_curve("aa", [0, 1], "a"), "rows that are not"),
        (lambda: pt.importances(pt.Tree(pt.Split(pt.IsMissing("x"), [pt.Leaf(1)] * 2))), "hand-written"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(pt.DataError, match=message):
        call()


def test_evaluate_uses_weights_and_probabilities():
    data = column([1, 1, 2], "abb", weights=[3, 1, 4])
    scores = pt.evaluate(pt.fit(data), data)
    assert (scores.accuracy, scores.auc.macro, scores.auc_from_labels) == (7 / 8, pytest.approx(0.9), False)
    assert pt.evaluate(pt.fit(table("cpu"), pt.RegressionCart(max_depth=0)), table("cpu")).r2 == pytest.approx(0)


def test_evaluate_warns_of_the_wrong_target():
    with pytest.warns(pt.DataWarning, match="no label of 'y'"):
        pt.evaluate(pt.fit(column([1], "a")), column([1], "z"))


def test_importances():
    tree = pt.fit(pt.dataset([[0, 0], [0, 1], [1, 0], [1, 0], [1, 1], [1, 1]], "abcccc"))
    assert pt.importances(tree) == pytest.approx({"x0": 2 / 3, "x1": 1 / 3})
    assert pt.importances(pt.prune(tree, node=1)) == {"x0": 1, "x1": 0}
    assert pt.importances(pt.prune(tree, node=0)) == {"x0": 0, "x1": 0}
