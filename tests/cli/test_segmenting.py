import csv
from pathlib import Path

import puretree as pt


def test_segments_print_as_in_the_library(cli):
    expected = pt.segments(pt.load("m.json"), pt.example("iris"), "virginica")
    assert cli("segments m.json iris --label virginica").out == f"{expected}\n"
    assert "no class 'rose'" in cli("segments m.json iris --label rose", status=2).err


def test_in_the_csv_file_text_stays_text(cli):
    Path("a.csv").write_text("=x,y\n" + "1,@b;=1\n1,g\n2,g\n" * 2)
    cli("fit a.csv --learner id3 -o a.json")
    cli("segments a.json a.csv -o s.csv")
    first, _ = csv.DictReader(Path("s.csv").read_text().splitlines())
    assert (first["rule"], first["label"], first["rows"], first["rate"]) == ("'=x <= 1.5", "'@b;=1", "4", "0.5")
    assert '"\'@b;=1"' in cli("segments a.json a.csv --csv").out
