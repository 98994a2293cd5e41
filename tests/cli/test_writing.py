"""Output never destroys what it should not, and a closed stream does no harm."""

import gzip
import os
import shlex
import subprocess
from pathlib import Path

import pytest

import puretree as pt
from tests.cli.support import COMMAND, posix
from tests.support import ROOT


def shell(line):
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    return subprocess.run(
        f"{shlex.join(COMMAND)} {line}", shell=True, capture_output=True, text=True, timeout=60, env=environment
    )


@posix
@pytest.mark.parametrize("output", ["/dev/stdout >> log", "/dev/fd/3 3>> log", "link >> log"])
def test_a_log_keeps_its_old_lines(cli, output):
    Path("log").write_text("old\n")
    os.symlink("/dev/stdout", "link")
    assert shell(f"predict m.json iris.csv -o {output}").returncode == 0
    assert Path("log").read_text() == "old\n" + cli("predict m.json iris.csv").out


@posix
@pytest.mark.parametrize("line", ["- -o iris.csv < iris.csv", "iris.csv >> iris.csv", "iris.csv -o other.json"])
def test_predictions_never_overwrite_an_input_or_a_model(cli, line):
    Path("other.json").write_bytes(Path("m.json").read_bytes())
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert shell(f"predict m.json {line}").returncode == 2
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_name_in_gz_gets_gzip(cli):
    cli("predict m.json iris.csv -o out.csv.gz")
    assert gzip.decompress(Path("out.csv.gz").read_bytes()).decode() == cli("predict m.json iris.csv").out
    pt.save(pt.load("m.json"), "m.json.gz")
    assert gzip.decompress(Path("m.json.gz").read_bytes()) == Path("m.json").read_bytes()
    assert pt.load("m.json.gz") == pt.load("m.json")


def test_a_read_only_file_is_refused(cli):
    Path("kept.json").write_text("old")
    Path("kept.json").chmod(0o444)
    with pytest.raises(OSError, match="read-only"):
        pt.save(pt.load("m.json"), "kept.json")
    assert "read-only" in cli("fit iris -o kept.json", status=2).err
    assert Path("kept.json").read_text() == "old"


@posix
def test_a_file_keeps_its_owner(cli):
    if os.geteuid():
        pytest.skip("only the superuser can give a file away")
    os.chown("m.json", 1234, 4321)
    pt.save(pt.Tree(pt.Leaf("a")), "m.json")
    assert (os.stat("m.json").st_uid, os.stat("m.json").st_gid, pt.load("m.json").n_nodes) == (1234, 4321, 1)


def test_a_file_whose_owner_cannot_be_copied_is_written_in_place(cli, monkeypatch):
    monkeypatch.setattr("puretree.base.files._takes_owner", lambda *_: False)
    before = os.stat("m.json").st_ino
    pt.save(pt.Tree(pt.Leaf("a")), "m.json")
    assert (os.stat("m.json").st_ino, pt.load("m.json").n_nodes) == (before, 1)
    assert sorted(os.listdir()) == ["iris.csv", "m.json"]


@posix
@pytest.mark.parametrize(
    ("line", "status", "out", "err"),
    [
        ("- <&-", 2, "", "puretree: error: standard input is closed\n"),
        ("iris.csv >&-", 2, "", "puretree: error: standard output is closed\n"),
        ("iris.csv -o out.csv >&-", 0, "", ""),
        ("stray.csv --blank-strays 2>&-", 0, "prediction\nsetosa\n", ""),
        ("stray.csv 2>&-", 2, "", ""),
    ],
)
def test_a_closed_stream_gives_no_traceback_and_no_note_among_the_results(cli, line, status, out, err):
    Path("stray.csv").write_text("petal_length,petal_width\n1,wide\n")
    done = shell(f"predict m.json {line}")
    assert (done.returncode, done.stdout, done.stderr) == (status, out, err)
