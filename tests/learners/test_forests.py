import pickle
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import Pool
from random import Random

import pytest
from attrs import evolve
from hypothesis import given, settings

import puretree as pt
from puretree.base.progress import silent
from puretree.testing import check_tree
from tests.learners.tables import messy_table, messy_tables, shuffled
from tests.support import column, leaves, table

SMALL = pt.RandomForest(n_trees=5)


@settings(max_examples=30)
@given(messy_tables(0, 2, 4))
def test_a_forest_is_sound_and_depends_on_the_seed_alone(data):
    forest = pt.fit(data, SMALL)
    for tree in forest.trees:
        check_tree(tree)
    assert pt.to_json(pt.fit(shuffled(data), SMALL)) == pt.to_json(forest)
    assert forest == pickle.loads(pickle.dumps(forest)) == pt.from_json(pt.to_json(forest))
    assert forest != pt.fit(data, evolve(SMALL, seed=1))


def test_each_tree_routes_its_own_rows_as_it_counted_them():
    data = messy_table(5, size=400)
    data = evolve(data, weights=(1,) * 400)
    fitted = pt.RandomForest(n_trees=1).run(data, silent)
    drawn = set(range(400)) - set(fitted.held_out().rows)
    assert len(drawn) == pytest.approx(280, abs=5)
    check_tree(fitted.model.trees[0], data.take(drawn))


@pytest.mark.parametrize("classes", [0, 3])
def test_out_of_bag_answers_come_from_the_trees_that_left_a_row_out(classes):
    data = messy_table(2, classes, size=100)
    fitted = pt.RandomForest(n_trees=1).run(data, silent)
    held = fitted.held_out()
    assert list(held.predictions) == pt.predict(fitted.model, data.take(held.rows))


def test_rows_that_belong_together_are_left_out_together():
    random = Random(0)
    people = [([random.random() for _ in range(3)], random.choice("ab")) for _ in range(150)]
    rows = [([x + visit / 1e6 for x in xs], label, who) for who, (xs, label) in enumerate(people) for visit in range(4)]
    cells, labels, groups = zip(*rows)

    def accuracy(**options):
        held = pt.RandomForest(n_trees=15).run(pt.dataset(cells, labels, **options), silent).held_out()
        return pt.score([labels[row] for row in held.rows], held.predictions).accuracy

    assert accuracy(groups=groups) < 0.62 < 0.8 < accuracy()


def test_a_forest_beats_one_tree_and_a_distilled_tree_keeps_some_of_the_lead():
    train, test = pt.train_test_split(table("diabetes"), test_size=0.5)
    forest = pt.fit(train, pt.RandomForest())
    scores = [pt.evaluate(model, test).r2 for model in (pt.fit(train, pt.Auto()), pt.fit(train, pt.Distilled(forest)))]
    assert scores[0] < scores[1] <= pt.evaluate(forest, test).r2 + 0.01


class CountingPool(ProcessPoolExecutor):
    jobs = 0

    def map(self, work, jobs):
        self.jobs += len(jobs)
        return super().map(work, jobs)


def test_the_table_goes_to_each_worker_once_and_the_forest_is_the_same():
    shares = []
    forest = pt.fit(table("titanic"), SMALL, progress=shares.append)
    assert shares == [0.2, 0.4, 0.6, 0.8, 1]
    with CountingPool(2) as pool:
        assert (pt.fit(table("titanic"), SMALL, executor=pool), pool.jobs) == (forest, 2)
    with Pool(3) as pool:
        assert pt.fit(table("titanic"), SMALL, executor=pool) == forest


def test_a_dask_cluster_grows_the_same_forest():
    from distributed import Client

    with Client(n_workers=2, threads_per_worker=1, processes=False, dashboard_address=None) as client:
        assert pt.fit(table("labor"), SMALL, executor=client) == pt.fit(table("labor"), SMALL)


@pytest.mark.parametrize("targets", ["ab" * 8, [0.5, 2.5] * 8])
def test_a_small_tables_trees_grow_until_their_leaves_are_pure(targets):
    forest = pt.fit(column(range(16), targets), SMALL)
    assert {leaf.impurity for tree in forest.trees for leaf in leaves(tree)} == {0}


def test_targets_of_very_different_sizes_are_cut_where_they_jump():
    data = column(range(40), [1e-200 * n for n in range(20)] + [1e100] * 20)
    assert all(17 < tree.root.test.value < 22 for tree in pt.fit(data, SMALL).trees)


def test_max_depth_holds():
    assert pt.fit(table("pima"), evolve(SMALL, max_depth=3)).depth == 3


@pytest.mark.parametrize("classes", [0, 2, 4])
def test_a_distilled_tree_holds_the_evidence_of_the_real_rows_alone(classes):
    data = messy_table(4, classes, size=120)
    tree = pt.fit(data, pt.Distilled(SMALL))
    check_tree(tree, data)
    assert tree.root.weight == pytest.approx(sum(data.weights))
    assert tree == pt.fit(shuffled(data), pt.Distilled(pt.fit(data, SMALL)))
    assert 1 < pt.fit(data, pt.Distilled(SMALL, max_leaf_nodes=4)).n_leaves <= 4


def test_a_distilled_tree_finds_a_rare_class_and_follows_its_teachers_threshold():
    cells = [n / 400 for n in range(400)]
    data = column(cells, ["bad" if n >= 200 and n % 5 == 0 else "good" for n in range(400)])
    teacher = pt.with_threshold(pt.fit(data, pt.RandomForest(max_depth=1)), "bad", 0.1)
    tree = pt.fit(data, pt.Distilled(teacher, max_leaf_nodes=2))
    assert pt.predict(tree, [[0.1], [0.9]]) == ["good", "bad"]
    assert leaves(tree)[1].probabilities["bad"] == pytest.approx(0.2, abs=0.03)


@pytest.mark.parametrize("sign", [1, -1])
def test_numbers_past_the_range_of_floats_can_be_distilled(sign):
    data = column([sign * n for n in (*range(20), *(10**400 + n for n in range(20)))], "a" * 20 + "b" * 20)
    assert pt.predict(pt.fit(data, pt.Distilled(SMALL)), [[sign], [sign * (10**400 + 9)]]) == ["a", "b"]


def test_a_teacher_must_suit_the_data():
    with pytest.raises(pt.OptionError, match="teacher must be"):
        pt.Distilled(pt.RandomForest)
    with pytest.raises(pt.DataError, match="'c', which are no classes of the teacher"):
        pt.fit(column([1, 2], "ac"), pt.Distilled(pt.fit(column([1, 2], "ab"), SMALL)))
    with pytest.raises(pt.DataError, match="no column 'petal_"):
        pt.fit(column([1], ["setosa"]), pt.Distilled(pt.fit(table("iris"), pt.Cart(max_depth=1))))
