import csv
import json
import os
import select
import signal
import subprocess
import sys
import tracemalloc
from io import StringIO
from pathlib import Path

import pytest

import puretree as pt
from puretree.cli import COMMANDS, main
from puretree.data.examples import example_file
from tests.support import FIXTURES, column, run

COMMAND = [sys.executable, "-m", "puretree"]
posix = pytest.mark.skipif(os.name != "posix", reason="it needs POSIX pipes and signals")


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    """Run the command in a folder that has iris.csv and its tree of depth 2, m.json."""
    monkeypatch.chdir(tmp_path)
    Path("iris.csv").write_text(example_file("iris").read())
    pt.save(pt.fit(pt.example("iris"), pt.Cart(max_depth=2)), "m.json")

    def call(line, *more, status=0):
        assert main([*line.split(), *map(str, more)]) == status
        return capsys.readouterr()

    return call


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


@pytest.mark.parametrize(
    ("options", "learner"),
    [
        ("--no-prune --criterion entropy --max-depth 3", pt.Cart(criterion="entropy", max_depth=3)),
        ("--ccp-alpha 0.1", pt.Cart(ccp_alpha=0.1)),
        ("--one-se --seed 3", pt.Pruned(pt.Cart(), one_se=True, seed=3)),
        ("--learner id3 --thresholds mean", pt.Id3(thresholds="mean")),
        ("--learner c45 --no-prune --min-weight 1", pt.C45(prune=False, min_weight=1)),
        ("--learner optimal --max-depth 3", pt.Optimal(max_depth=3)),
    ],
)
def test_options_reach_the_learner(cli, options, learner):
    assert pt.from_json(cli(f"fit iris.csv --target SPECIES -o - --folds 0 {options}").out) == pt.fit(
        pt.example("iris"), learner
    )


def test_optimal_says_whether_it_is_proved(cli):
    assert "training errors 6, leaves 3: proved optimal" in cli("fit iris --learner optimal").out
    assert "not proved" in cli("fit iris --learner optimal --time-limit 0 --folds 2").out


def test_the_task_is_followed_and_can_be_overridden(cli):
    assert "RegressionCart" in cli("fit iris --target petal_width --folds 0").err
    assert "22 classes" in cli("fit iris --target petal_width --task classification --folds 0").err
    assert "RMSE" in cli("fit", FIXTURES / "data" / "cpu.csv.gz").out


def test_predict_and_evaluate(cli):
    tree, data = pt.load("m.json"), pt.example("iris")
    rows = list(csv.DictReader(StringIO(cli("predict m.json iris.csv --proba").out)))
    assert [row["prediction"] for row in rows] == pt.predict(tree, data)
    assert [float(row["probability_virginica"]) for row in rows] == [
        p["virginica"] for p in pt.predict_proba(tree, data)
    ]
    assert cli("evaluate m.json iris.csv").out == f"{pt.evaluate(tree, data)}\n"
    assert (
        run(*COMMAND, "predict", "m.json", "-", input="PETAL_WIDTH;petal_length;species\n2;5;\n")
        == "prediction\nvirginica\n"
    )


def test_arff_files(cli):
    Path("a.arff").write_text("@attribute x {v,u}\n@attribute y {b,a}\n@data\nu,a\nv,b\nv,?\n")
    assert "note: left out 1 row" in cli("fit a.arff -o a.json").err
    assert cli("predict a.json a.arff").out.split() == ["prediction", "a", "b", "b"]


def test_no_label_becomes_a_formula(cli):
    labels = ["=1+1", "+A1", "-2+3", "@SUM(1)", "\t=1", "a;=1", "+", "-", "-5", "+1.5", "a=b"]
    pt.save(pt.fit(column(range(11), labels)), "f.json")
    Path("x.csv").write_text("x\n" + "\n".join(map(str, range(11))))
    out = cli("predict f.json x.csv").out
    assert [cell for [cell] in csv.reader(StringIO(out))][1:] == [f"'{label}" for label in labels[:5]] + labels[5:]
    assert '"a;=1"' in out


def test_predict_streams_in_constant_memory(cli):
    def peak(rows):
        Path("big.csv").write_text("petal_length,petal_width\n" + "".join(f"{n % 999}.5,1\n" for n in range(rows)))
        tracemalloc.start()
        cli("predict m.json big.csv -o out.csv")
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert Path("out.csv").read_text().count("\n") == rows + 1
        return most

    assert peak(120_000) < 1.3 * peak(30_000)


def test_a_failed_prediction_leaves_the_old_file(cli):
    Path("out.csv").write_text("old")
    Path("bad.csv").write_text("petal_length,petal_width\n" + "1,1\n" * 30_000 + "1,wide\n")
    assert "bad.csv: line 30002, column 'petal_width'" in cli("predict m.json bad.csv -o out.csv", status=2).err
    assert Path("out.csv").read_text() == "old"


def test_views_and_exports_are_the_librarys(cli):
    tree, data = pt.load("m.json"), pt.example("iris")
    for line, expected in {
        "show m.json": tree,
        "show m.json --rules": pt.rules(tree),
        "show m.json --node 2": "[3] petal_width <= 1.75: versicolor (54, 5 wrong)\n"
        "[4] petal_width > 1.75: virginica (46, 1 wrong)",
        "describe iris": pt.describe(data),
        "splits iris --learner c45 --node 2": pt.split_table(data, pt.C45(), node=2),
        "report iris": pt.report(data),
        "export m.json --to python": pt.to_python(tree),
        "export m.json --to javascript": pt.to_javascript(tree),
        "export m.json --to c --name iris": pt.to_c(tree, "iris"),
        "export m.json --to sql": pt.to_sql(tree),
        "export m.json --to duckdb": pt.to_sql(tree, "duckdb"),
        "export m.json --to sql --dialect postgresql": pt.to_sql(tree, "postgresql"),
        "explain m.json iris --row 70": pt.explain(tree, data.rows[70]),
    }.items():
        assert cli(line).out.strip() == str(expected).strip()
    for name, picture in ("t.svg", pt.draw(tree)), ("t.DOT", pt.to_dot(tree)):
        cli("show m.json -o", name)
        assert Path(name).read_text(encoding="utf-8").strip() == str(picture).strip()


def test_json_output(cli):
    assert json.loads(cli("show m.json --rules --json").out)[0]["conditions"] == {
        "petal_length": {"at_most": 2.45, "missing": False}
    }
    found = json.loads(cli("explain m.json --set petal_length=5 --set petal_width=? --to setosa --json").out)
    assert (found["prediction"], found["counterfactual"]) == ("versicolor", {"petal_length": 2.45, "petal_width": None})


@pytest.mark.parametrize(
    ("claim", "status"),
    [
        ("--independent sepal_width", 0),
        ("--independent sepal_width --independent petal_width", 1),
        ("--monotonic petal_width --label virginica", 0),
        ("--monotonic petal_width --label virginica --decreasing", 1),
        ("--always setosa --where petal_length=..2.45", 0),
        ("--always setosa,versicolor --where petal_width=?", 0),
        ("--always setosa --where petal_length=-1..2.46", 1),
        ("--equivalent m.json", 0),
        ("iris --row 0 --robust 1", 0),
        ("--robust 0 --robust petal_length=2 iris", 1),
    ],
)
def test_verify_exits_with_1_for_a_refuted_claim(cli, claim, status):
    assert ("refuted: " in cli(f"verify m.json {claim}", status=status).out) == bool(status)
    found = json.loads(cli(f"verify m.json {claim} --json", status=status).out)
    last = found[-1] if isinstance(found, list) else found
    assert (last["holds"], bool(last["counterexample"])) == (not status, bool(status))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("fit absent.csv", "no file absent.csv"),
        ("fit iris --target colour", "'colour'"),
        ("fit iris --max-depth -1", "max_depth must be"),
        ("fit iris --learner c45 --max-depth 2", "--max-depth does not apply"),
        ("fit iris --learner id3 --target petal_width", "--task classification"),
        ("fit iris --folds 1", "--folds"),
        ("fit iris.csv -o iris.csv", "is an input"),
        ("fit iris -o no/m.json", "folder does not exist"),
        ("predict iris.csv iris.csv", "not a model file"),
        ("predict m.json car", "no column 'petal_length'"),
        ("show absent.json", "cannot read absent.json"),
        ("show m.json -o t.png", "not .png"),
        ("splits iris --node 99", "no node 99"),
        ("explain m.json --set petal_length=1", "'petal_width'"),
        ("explain m.json iris --row 150", "no row 150"),
        ("fit iris -o tree.svg", "writes .json"),
        ("verify m.json", "name a claim"),
        ("verify m.json --independent sepal_width --where petal_width=1", "--where is only for --always"),
    ],
)
def test_an_error_is_a_message_and_status_2(cli, line, message):
    assert message in cli(line, status=2).err.splitlines()[-1]


def test_verify_refuses_a_category_that_may_be_mistyped(cli):
    cli("fit weather -o w.json")
    assert "--unseen" in cli("verify w.json --always yes,no --where outlook=rain", status=2).err
    assert "holds" in cli("verify w.json --always yes,no --where outlook=rain --unseen").out
    assert "no category 'true'" in cli("explain w.json weather --set windy=true", status=2).err


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help(name, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([name, "--help"])
    assert f"usage: puretree {name}" in capsys.readouterr().out


@posix
@pytest.mark.parametrize(
    ("line", "status"), [("predict m.json iris", 0), ("verify m.json --independent petal_width", 1)]
)
def test_a_closed_pipe_ends_quietly_and_hides_no_refutation(cli, line, status):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*COMMAND, *line.split()], stdout=writer, stderr=subprocess.PIPE, timeout=60)
    os.close(writer)
    assert (done.returncode, done.stderr) == (status, b"")


@posix
def test_long_work_shows_progress_on_a_terminal_and_ctrl_c_ends_it_quietly():
    screen, terminal = os.openpty()
    arguments = ["fit", FIXTURES / "data" / "credit_g.csv.gz", "--learner", "optimal", "--max-depth", "6"]
    with subprocess.Popen(
        [*COMMAND, *arguments], stderr=terminal, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as process:
        seen = b""
        while b"%" not in seen and select.select([screen], [], [], 60)[0]:
            seen += os.read(screen, 4096)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
    while select.select([screen], [], [], 0)[0]:
        seen += os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)
    assert b"fitting [" in seen
    assert b"Traceback" not in seen
