import csv
import os
import subprocess
import tracemalloc
from io import StringIO
from pathlib import Path

import pytest

import puretree as pt
from puretree.cli import COMMANDS, main
from tests.cli.support import COMMAND, posix
from tests.support import column, run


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
