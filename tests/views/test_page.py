import re
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import puretree as pt
from puretree.data import summary
from puretree.testing import rows_for, trees
from tests.support import column, table
from tests.views.support import Page


def headings(page):
    return re.findall("<h2>(.*?)</h2>", str(page))


def test_the_page_leads_with_the_verdict_and_ends_with_the_data():
    page = pt.report(table("pima"), pt.Cart(max_depth=2))
    assert headings(page) == ["The tree", "Segments", "Held-out scores", "What the tree rests on", "The data"]
    accuracy = pt.cross_validate(table("pima"), pt.Cart(max_depth=2)).overall.accuracy
    assert f"right on {accuracy:.1%} of the rows. Always guessing" in str(page).partition("<h2>")[0]
    assert {"Calibration", "Cumulative gains"} <= Page(page).texts


def test_a_saved_tree_is_scored_on_the_rows_given():
    train, test = pt.train_test_split(table("pima"))
    tree = pt.fit(train, pt.Cart(max_depth=2))
    for page in pt.report(tree, test), pt.report(tree, data=train, test=test):
        assert {pt.evaluate(tree, test).headline, "training rate"} <= Page(page).texts
    assert pt.evaluate(tree, test).headline in str(pt.report(data=train, learner=pt.Cart(max_depth=2), test=test))


def test_a_tree_written_by_hand_gets_a_page():
    tree = pt.Tree(pt.Split(pt.Threshold("petal_length", 2.5), (pt.Leaf("setosa"), pt.Leaf("virginica"))))
    assert "accuracy 0.6667 (100 of 150 right)" in Page(pt.report(tree, pt.example("iris"))).texts


def test_one_leaf_says_first_that_nothing_was_found():
    assert "Nothing was found" in str(pt.report(table("iris"), pt.Cart(max_depth=0))).partition("<h2>")[0]


def test_a_forests_page_has_its_scores_and_says_why_there_is_no_picture():
    data = table("iris")
    forest = pt.Forest(pt.fit(data, pt.Cart(max_depth=depth)) for depth in (1, 2))
    page = pt.report(forest, data)
    assert headings(page) == ["The forest", "Scores", "What the forest rests on", "The data"]
    assert all(text in str(page) for text in ("There is no picture", "Distilled", pt.evaluate(forest, data).headline))


@pytest.mark.parametrize("tested", [False, True])
def test_no_value_of_a_many_valued_column_is_shown_unless_a_test_names_it(tested):
    chance = Random(0)
    rows = [[chance.random(), chance.random(), f"who{n % 100}@"] for n in range(1000)]
    labels = [(x > 0.5 or y > 0.8) != (tested and who.endswith("7@")) for x, y, who in rows]
    data = pt.dataset(rows, labels)
    for learner in pt.Cart(max_depth=3), None:
        tree = pt.fit(data, learner or pt.Auto())
        assert ("x2" in tree.tested) == tested
        for page in pt.report(data, learner), pt.report(tree, data), pt.report(tree, data.take(range(20))):
            assert set(re.findall(r"who\d+@", str(page))) <= set(re.findall(r"who\d+@", pt.to_json(tree)))


def test_the_summary_is_made_once(monkeypatch):
    made, start = [], summary.Description.__init__
    monkeypatch.setattr(summary.Description, "__init__", lambda *args, **more: made.append(start(*args, **more)))
    pt.report(table("iris"), folds=0)
    assert len(made) == 1


def test_arguments_in_the_wrong_place_are_named():
    data = column([1, 2], "ab")
    with pytest.raises(pt.OptionError, match=r"report\(tree, data\)"):
        pt.report(data, pt.fit(data))
    with pytest.raises(pt.OptionError, match="folds="):
        pt.report(pt.fit(data), data, folds=3)


def test_a_users_own_learners_get_a_page():
    class Stump(pt.Greedy):
        max_depth = 1

        def decide(self, sample):
            return sample.divide(sample.best()) if sample.depth < self.max_depth else "one test is enough"

    class Fixed:
        def grow(self, data, progress):
            return pt.Tree(pt.Leaf(data.classes[0]))

    for learner in Stump(), pt.Pruned(Stump()):
        assert "How the first split was chosen" in Page(pt.report(table("iris"), learner)).texts
    assert "accuracy 0.3333 (50 of 150 right)" in Page(pt.report(table("iris"), Fixed())).texts


@given(trees(blending=True, probabilities=True, costs=True) | trees(task="regression"), st.data())
@settings(max_examples=25)
@pytest.mark.filterwarnings("ignore::puretree.DataWarning")
def test_any_tree_gets_a_page(tree, draws):
    targets = st.sampled_from(tree.classes or [0, 1.5])
    names = [feature.name for feature in tree.features]
    rows = draws.draw(st.lists(st.tuples(rows_for(tree), targets), min_size=1, max_size=6))
    records = [{name: row[name] for name in names} | {tree.target: target} for row, target in rows]
    assert not re.search(r"\b(nan|inf)\b", str(pt.report(tree, records)))
    assert sum(segment.rows for segment in pt.segments(tree, records)) == len(rows)
