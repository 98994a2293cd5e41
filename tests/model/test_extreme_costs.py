import pytest

import puretree as pt

IRIS = pt.example("iris")


def test_the_widest_costs_leave_a_perfect_tree_perfect():
    assert pt.evaluate(pt.with_costs(pt.fit(IRIS), {("virginica", "versicolor"): 1e6}), IRIS).accuracy == 1


@pytest.mark.parametrize("cost", [1e9, 1e-9])
def test_costs_that_rounding_would_swallow_are_refused(cost):
    with pytest.raises(pt.OptionError, match="lost in rounding"):
        pt.with_costs(pt.fit(IRIS), {("virginica", "versicolor"): cost})


def test_large_costs_are_fine_if_all_are_large():
    tree = pt.Tree(pt.Leaf("good", counts={"good": 8, "bad": 2}))
    assert pt.with_costs(tree, {("bad", "good"): 5e12, ("good", "bad"): 1e12}).root.prediction == "bad"


def test_a_tiny_threshold_is_still_above_no_chance_at_all():
    tree = pt.fit(pt.dataset([[1], [1], [2]], ["bad", "good", "good"]))
    for model in tree, pt.Forest([tree, tree]):
        assert pt.predict(pt.with_threshold(model, "bad", 1e-12), [[1], [2]]) == ["bad", "good"]
        assert pt.predict(pt.with_threshold(model, "bad", 0), [[1], [2]]) == ["bad", "bad"]
