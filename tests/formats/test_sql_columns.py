"""The SQL export on the column types that databases really have, and within larger queries."""

import gzip
import sqlite3
from math import inf, nan

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import puretree as pt
from puretree import Category, Feature, Leaf, Split, Threshold, Tree
from puretree.cli import main
from tests.formats import engines
from tests.formats.probes import assert_agrees, models, probing_rows, singles_beside, wholes_beside
from tests.support import FIXTURES, csv, table

PAIR = Leaf("a"), Leaf("b")


@pytest.fixture(scope="module")
def postgresql():
    with engines.postgresql() as engine:
        yield engine


@pytest.fixture(scope="module", params=["sqlite", "duck", "postgresql"])
def database(request):
    return request.getfixturevalue("postgresql") if request.param == "postgresql" else getattr(engines, request.param)


def records(data):
    return [dict(zip((feature.name for feature in data.features), row)) for row in data.rows]


@pytest.mark.parametrize("kind", ["real", "numeric(6, 1)"])
def test_training_rows_in_columns_of_other_types(database, kind):
    tree, rows = pt.fit(table("iris"), pt.C45()), records(table("iris"))
    assert_agrees(database(tree, rows, types=dict.fromkeys(rows[0], kind)), tree, rows)


NUMBERS = Feature("x", "number"), Feature("size", "category", (0.1, 2, 2.5, 16777220))
CUTS = st.sampled_from([0.6, 0.1, 0.39999999999999997, 0, 1e-50, 2**24 + 1, 1e17, 1e30]) | st.floats(-1e30, 1e30)


@settings(max_examples=settings().max_examples // 5)
@given(models(features=NUMBERS, thresholds=CUTS))
def test_a_real_of_4_bytes_stands_for_its_shortest_decimal(database, model):
    rows = probing_rows(model, 40, beside=singles_beside, extremes=(nan, inf, -inf))
    assert_agrees(database(model, rows, types={"x": "real", "size": "real"}), model, rows)


@settings(max_examples=settings().max_examples // 10)
@given(models(features=NUMBERS[:1], thresholds=st.sampled_from([0.6, -2.5, 3, 2**24 + 1, 2**53, 2.0**60, 1e17])))
def test_integer_columns(database, model):
    rows = probing_rows(model, 40, beside=wholes_beside, extremes=())
    assert_agrees(database(model, rows, types={"x": "bigint"}), model, rows)


@pytest.mark.parametrize("engine", [engines.sqlite, engines.duck], ids=["sqlite", "duck"])
@pytest.mark.parametrize("name", ["pima", "penguins", "labor", "cpu_vendor"])
def test_a_table_that_is_all_text(engine, name):
    data = table(name)
    lines = gzip.decompress((FIXTURES / "data" / f"{name}.csv.gz").read_bytes()).decode().splitlines()
    header, *cells = (line.split(",") for line in lines)
    script = f"CREATE TABLE t (row_number_ integer, {', '.join(f'{chr(34)}{c}{chr(34)} text' for c in header)})"
    for learner in (pt.Cart(), pt.C45()) if data.classes else (pt.RegressionCart(),):
        tree = pt.fit(data, learner)
        assert_agrees(engine.score(tree, script, [(at, *row) for at, row in enumerate(cells)]), tree, data)


@pytest.mark.parametrize("engine", [engines.sqlite, engines.duck], ids=["sqlite", "duck"])
@settings(max_examples=settings().max_examples // 10)
@given(models(features=(*NUMBERS, Feature("colour", "category", ("red", "blue"))), thresholds=CUTS), st.randoms())
def test_text_cells_with_spaces_and_marks_for_gaps(engine, model, random):
    rows = probing_rows(model, 40, beside=lambda cut: [round(cut, 2) + step for step in (-1, 0, 1)], extremes=())
    texts = [
        {name: random.choice(["", " ", "?", None]) if cell is None else f" {cell}" for name, cell in row.items()}
        for row in rows
    ]
    assert_agrees(engine(model, texts, types=dict.fromkeys(rows[0], "text")), model, rows)


def test_a_text_on_a_threshold_that_sqlite_reads_one_bit_off():
    cuts = [number / 10**6 for number in range(6_000_000, 6_030_000)]
    database = sqlite3.connect(":memory:")
    for cut in [cut for cut in cuts if database.execute("SELECT ? + 0", [repr(cut)]).fetchone() != (cut,)] or cuts[:1]:
        query = f"SELECT {pt.to_sql(Tree(Split(Threshold('x', cut), PAIR)))} FROM (SELECT ? AS x)"
        assert [database.execute(query, [cell]).fetchone() for cell in (cut, repr(cut))] == [("a",), ("a",)]


@pytest.mark.parametrize(
    ("values", "kind", "cells"),
    [
        (["FALSE", "TRUE"], "boolean", [False, True]),
        (["no", "yes"], "boolean", [False, True]),
        ([False, True], "integer", [0, 1]),
        ([False, True], "text", ["False", "TRUE"]),
        (["01", "12"], "integer", [1, 12]),
        (["1", "2.50"], "float8", [1.0, 2.5]),
        (["1", "01"], "text", ["1", "01"]),
        (["ab", "c"], "char(5)", ["ab", "c"]),
        ([" c", "c"], "text", [" c", "c"]),
        (["", "?"], "text", ["", "?"]),
    ],
)
def test_categories_in_a_column_that_the_database_typed(database, values, kind, cells):
    tree = Tree(Split(Category("x", values), PAIR, missing=None))
    answers = database(tree, [{"x": cell} for cell in (*cells, None)], types={"x": kind})
    assert_agrees(answers, tree, [{"x": value} for value in (*values, None)])


def test_a_file_with_spaces_after_its_commas_read_by_duckdb(tmp_path):
    text = "n, sky, wind, y\n" + "1.5, sun, TRUE, a\n2.5, rain, FALSE, b\n, rain, TRUE, c\n?, , FALSE, d\n3, ?, , e\n"
    (tmp_path / "t.csv").write_text(text)
    script = f"CREATE TABLE t AS SELECT row_number() OVER () AS row_number_, * FROM '{tmp_path / 't.csv'}'"
    for name in "n", "sky", "wind":
        data = csv(text, ignore={"n", "sky", "wind"} - {name})
        assert_agrees(engines.duck.score(tree := pt.fit(data), script), tree, data)


@pytest.mark.parametrize("engine", [engines.sqlite, engines.duck], ids=["sqlite", "duck"])
@pytest.mark.parametrize(
    ("numbers", "texts", "options"),
    [
        (["1", "2", "NA", "4"], ["u", "NA", "v", "w"], {}),
        (["1", "-999", "-999.0", "4"], ["u", "-", "?", "w"], {"missing": ["-999", "-"]}),
        (["1.200,5", "900", "1.100", "2,5"], ["u", "u", "v", ""], {"thousands": "."}),
        (["$5.50", "$70", "-$3", "$12.25"], ["u", "u", "v", ""], {}),
    ],
)
def test_text_is_read_as_the_models_own_file_was(engine, numbers, texts, options):
    for cells in numbers, texts:
        data = csv("x;y\n" + "".join(f"{cell};{y}\n" for cell, y in zip(cells * 3, "abcd" * 3)), **options)
        tree = pt.fit(data, pt.C45(min_weight=1, prune=False))
        assert tree.depth
        assert_agrees(engine(tree, [{"x": cell} for cell in cells * 3], types={"x": "text"}), tree, data)


def test_a_number_that_meant_missing_in_the_models_file_does_so_in_a_table(database):
    data = csv("x,y\n" + "1,a\n-999,b\n5,b\n9999,a\n" * 3, missing=["-999", "9999"])
    for tree in pt.fit(data), pt.fit(data, pt.C45()):
        assert_agrees(database(tree, [{"x": x} for x in (1, -999, 5, 9999) * 3]), tree, data)


def test_an_enum_that_lacks_one_of_the_values(postgresql):
    tree = Tree(Split(Category("x", ["sun", "fog", "rain"]), (*PAIR, Leaf("c"))))
    script = "CREATE TYPE pg_temp.sky AS ENUM ('sun', 'rain'); CREATE TEMP TABLE t (row_number_ integer, x pg_temp.sky)"
    assert postgresql.score(tree, script, [(0, "sun"), (1, "rain")]).predictions == ["a", "c"]


def test_a_generated_column_can_hold_a_tree(postgresql):
    tree = Tree(Split(Threshold("x", 0.6), (Split(Category("sky", ["sun", "fog"]), PAIR), Leaf("c"))))
    for engine in engines.sqlite, postgresql:
        sql = pt.to_sql(tree, engine.dialect)
        script = f"CREATE TEMP TABLE t (x real, sky text, y text GENERATED ALWAYS AS ({sql}) STORED)"
        assert engine.run(script, "SELECT y FROM t", [(0.6, "fog")]) == [("b",)]


@pytest.mark.parametrize("value", [4.08, -4.08, -2.0])
def test_it_is_one_expression_that_is_safe_anywhere(database, value):
    tree = Tree(Leaf(value))
    for model in tree, pt.Forest([tree, tree]):
        sql = pt.to_sql(model, database.dialect)
        found = database.run("CREATE TEMP TABLE t (x integer)", f"SELECT 10 / {sql} AS a, 10-{sql} AS b FROM t", [(1,)])
        assert found == [(10 / value, 10 - value)]


def test_a_lone_leaf_is_no_column_number(database):
    sql = pt.to_sql(Tree(Leaf(7)), database.dialect)
    assert database.run("CREATE TEMP TABLE t (x integer)", f"SELECT count(*) FROM t GROUP BY {sql}", [(1,)]) == [(1,)]


def test_the_probability_is_by_default_that_of_the_second_of_two_classes():
    tree = pt.fit(table("pima"), pt.Cart(max_depth=2))
    assert pt.to_sql(tree, output="probability") == pt.to_sql(tree, output="probability", label=tree.classes[1])


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        (Tree(Leaf(1.5)), {"output": "probability"}, "predicts numbers"),
        (Tree(Leaf("a"), classes=["a", "b", "c"]), {"output": "probability"}, "say whose probability"),
        (Tree(Leaf("a")), {"output": "probability", "label": "z"}, "names 'z'"),
        (Tree(Leaf("a")), {"label": "a"}, "no use for a prediction"),
        (Tree(Leaf("a")), {"output": "score"}, "output must be one of"),
        (pt.Forest([Tree(Leaf("a"))] * 2), {"output": "leaf"}, "one tree"),
        (pt.Forest([Tree(Leaf("a"))] * 901), {}, "at most 900 trees"),
    ],
)
def test_what_cannot_be_given_is_refused(model, options, message):
    with pytest.raises(pt.PuretreeError, match=message):
        pt.to_sql(model, **options)


def test_the_most_trees_still_run(database):
    forest = pt.Forest([Tree(Split(Threshold("x", cut), PAIR)) for cut in range(900)])
    rows = [{"x": 449.5}, {"x": 450.5}, {"x": None}]
    assert_agrees(database(forest, rows), forest, rows)


def test_the_command_writes_a_whole_select(database, tmp_path, capsys):
    leaves = Leaf(0, counts={0: 3, 1: 1}), Leaf(0, counts={0: 1})
    tree = Tree(Split(Threshold("leaf", 5), leaves), [Feature("leaf", "number")])

    def scored(model, *options):
        pt.save(model, tmp_path / "m.json")
        assert main(["export", str(tmp_path / "m.json"), "--to", database.dialect, "--table", "t", *options]) == 0
        columns = "prediction, probability_1" + (", leaf_" if model is tree else "")
        query = f"SELECT {columns} FROM ({capsys.readouterr().out}) scored ORDER BY leaf"
        return database.run("CREATE TEMP TABLE t (leaf integer)", query, [(5,), (6,)])

    assert scored(tree) == scored(tree, "--label", "1") == [(0, 0.25, 1), (0, 0, 2)]
    assert scored(pt.Forest([tree, tree.with_root(Leaf(1))])) == [(1, 0.625), (0, 0.5)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--to c --table t", "--table is only for --to sql, sqlite"),
        ("--to sqlite --numbers float", "--numbers is only for --to c"),
        ("--to sqlite --value probability --label z", "'z'"),
    ],
)
def test_the_command_refuses_options_that_do_not_apply(tmp_path, capsys, options, message):
    pt.save(Tree(Leaf("a")), tmp_path / "m.json")
    assert main(["export", str(tmp_path / "m.json"), *options.split()]) == 2
    assert message in capsys.readouterr().err
