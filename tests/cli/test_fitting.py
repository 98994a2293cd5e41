from pathlib import Path

import pytest

import puretree as pt
from tests.support import FIXTURES


def test_fit_says_what_it_took_and_keeps_the_scores_apart(cli):
    out, err = cli("fit penguins -o p.json")
    data, learner = pt.example("penguins"), pt.Pruned(pt.Cart())
    tree = pt.fit(data, learner)
    assert pt.load("p.json") == tree
    assert all(text in err for text in ("target: species", "task: classification", "categories: 'island', 'sex'"))
    assert str(tree) in out
    assert f"pruned from {pt.fit(data).n_leaves} leaves to {tree.n_leaves}" in out
    assert "--no-prune" in out
    training, held = out.split("Training scores")[1].split("Cross-validated scores")
    assert pt.evaluate(tree, data).headline in training
    assert str(pt.cross_validate(data, learner)) in held
    assert cli("fit penguins --jobs 2").out == out


@pytest.mark.parametrize("rows", [29, 30])
def test_cross_validation_starts_at_thirty_rows(cli, rows):
    Path("a.csv").write_text("x,y\n" + "".join(f"{n % 4},{'ab'[n % 2]}\n" for n in range(rows)))
    out, err = cli("fit a.csv")
    assert ("Cross-validated" in out, "Pruned" in err) == (rows == 30, rows == 30)


def test_a_tiny_table_shows_its_whole_tree(cli):
    out = cli("fit weather").out
    assert str(pt.fit(pt.example("weather"))) in out
    assert "14 rows are too few" in out


def test_optimal_says_whether_it_is_proved(cli):
    assert "training errors 6, leaves 3: proved optimal" in cli("fit iris --learner optimal").out
    assert "not proved" in cli("fit iris --learner optimal --time-limit 0 --folds 2").out


def test_the_task_is_followed_and_can_be_overridden(cli):
    assert "RegressionCart" in cli("fit iris --target petal_width --folds 0").err
    assert "22 classes" in cli("fit iris --target petal_width --task classification --folds 0").err
    assert "RMSE" in cli("fit", FIXTURES / "data" / "cpu.csv.gz").out
