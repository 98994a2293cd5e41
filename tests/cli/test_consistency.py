"""What holds for one command holds for the others: names in any letter case, output names, and thresholds."""

import gzip
from pathlib import Path

import pytest

import puretree as pt


@pytest.fixture
def risk(cli):
    """Fit risk.json to risk.csv, where 30% of the rows with a high debt are bad, and no others."""
    rows = [f"{debt},{'bad' if debt >= 50 and debt % 10 < 3 else 'good'}\n" for debt in range(100)]
    Path("risk.csv").write_text("Debt Load,status\n" + "".join(rows))
    return cli("fit risk.csv --max-depth 1 -o risk.json")


def test_export_does_not_write_over_another_model(cli):
    Path("other.json").write_text("{}")
    assert "this writes .h, and not .json" in cli("export m.json --to c -o other.json", status=2).err
    assert Path("other.json").read_text() == "{}"


def test_export_takes_a_threshold(cli, risk):
    def predicted(options):
        exec(cli(f"export risk.json --to python {options}").out, module := {})
        return module["predict"]({"Debt Load": 90})

    assert (predicted(""), predicted("--threshold bad=0.2")) == ("good", "bad")


@pytest.mark.parametrize(("line", "name"), [("show m.json", "tree.svg"), ("segments m.json iris.csv", "leaves.txt")])
def test_gzip_does_not_change_the_format(cli, line, name):
    cli(f"{line} -o {name}")
    cli(f"{line} -o {name}.gz")
    assert gzip.decompress(Path(f"{name}.gz").read_bytes()) == Path(name).read_bytes()


@pytest.mark.parametrize(
    "line",
    [
        "verify m.json --independent {}",
        "verify m.json --monotonic {} --label setosa",
        "verify m.json --always setosa --where {}=1..2 --where petal_length=..2",
        "explain m.json iris.csv --set {}=3 --to virginica --fixed {}",
    ],
)
def test_a_feature_is_named_in_any_letter_case(cli, line):
    assert cli(line.replace("{}", "Sepal_Width")).out == cli(line.replace("{}", "sepal_width")).out


def test_verify_takes_the_constraint_as_fit_did(cli, risk):
    cli("fit risk.csv -o held.json --monotonic", "debt load=-1")
    claim = "the probability of good never rises as Debt Load grows"
    assert cli("verify held.json --monotonic", "debt load=-1").out == f"holds: {claim}\n"
    cli("verify held.json --monotonic", "debt load=1", status=1)
    cli("verify held.json --label bad --monotonic", "debt load=1")
    assert "own direction" in cli("verify held.json --decreasing --monotonic", "debt load=1", status=2).err


def test_a_name_that_looks_like_a_constraint_is_a_name(cli):
    pt.save(pt.fit(pt.dataset([[1], [2]], [0.5, 1.5], names=["x=-1"]), pt.RegressionCart()), "odd.json")
    assert "never falls as x=-1 grows" in cli("verify odd.json --monotonic x=-1").out


def test_fit_suggests_a_threshold_until_there_is_one(cli, risk):
    assert "finds 0% of the rows that are bad" in risk.err
    assert risk.err.endswith("--threshold bad=0.15\n")
    assert "--threshold" not in cli("fit risk.csv --max-depth 1 --threshold bad=0.15").err
    assert "--threshold" not in cli("fit iris.csv").err


def test_segments_say_whose_probability_they_give(cli, risk):
    assert "probability of bad" in cli("segments risk.json risk.csv").out
    assert "probability of" not in cli("segments m.json iris.csv").out


def test_fit_names_the_unit_that_it_drops(cli):
    Path("homes.csv").write_text("address,y\n" + "".join(f"{n % 12 + 1} Elm St,{'ab'[n % 2]}\n" for n in range(24)))
    assert "'address' is read as numbers, without its 'Elm St'" in cli("fit homes.csv").err


def test_a_median_is_not_given_as_the_training_mean():
    data = pt.dataset([[1], [2], [3]], [1.5, 2.5, 92.0])
    fitted = pt.fit(data, pt.RegressionCart(criterion="absolute_error", max_depth=0))
    converted = fitted.with_root(pt.Leaf(2.5, weight=3))
    assert [pt.segments(tree, data)[0].training_mean for tree in (fitted, converted)] == [32, None]


def test_a_split_taken_by_looking_ahead_is_not_said_to_win(cli):
    Path("xor.csv").write_text("a,b,y\n" + "0,0,no\n0,1,yes\n1,0,yes\n1,1,no\n" * 25)
    assert cli("splits xor.csv").out.endswith("* a is taken for the reason in its note.\n")
