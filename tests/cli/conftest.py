from pathlib import Path

import pytest

import puretree as pt
from puretree.cli import main
from puretree.readers.examples import example_file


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
