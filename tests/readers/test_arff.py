from io import StringIO

import pytest

import puretree as pt

HEADER = """% note
@RELATION t
@ATTRIBUTE 'unit size' { 'a,b', ' pad', plain, "it\\'s" }
@attribute n NUMERIC % how many
@attribute y {yes,no}
@DATA
"""
ROWS = "'a,b',1,yes\n' pad',?,no\nplain, 3, no\n"


def read(text, **options):
    return pt.read_arff(StringIO(text), **options)


def test_quoting_spacing_and_declared_order():
    data = read(HEADER + ROWS)
    assert (data.rows, data.targets) == ((("a,b", 1), (" pad", None), ("plain", 3)), ("yes", "no", "no"))
    assert (data.features[0].values, data.classes) == (("a,b", " pad", "plain", "it's"), ("yes", "no"))
    assert pt.evaluate(pt.fit(data), read(HEADER.replace("yes,no", "no,yes") + ROWS)).accuracy == 1
    assert read(HEADER + ROWS, target="Unit Size", ignore=["n"]).rows == (("yes",), ("no",), ("no",))


def test_weights_dates_and_missing_targets():
    text = "@attribute day date\n@attribute x real\n@attribute y {a}\n@data\n2020-01-01,1,a,{2.5}\n?,2,?\n"
    with pytest.warns(pt.DataWarning, match="dates|1 row with no"):
        data = read(text)
    assert (data.rows, data.weights, data.skipped) == (((1,),), (2.5,), {"day": "it holds dates"})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADER + "{2 no, 0 plain}\n", "line 7: indices must rise"),
        (HEADER + "{0 plain, 2}\n", "line 7: a sparse row"),
        (HEADER + "fancy,1,no\n", "line 7, column 'unit size': 'fancy'"),
        (HEADER + "plain,x,no\n", "line 7, column 'n': 'x'"),
        (HEADER + "plain,1\n", "line 7 has 2 values"),
        (HEADER + "'plain,1,no\n", "line 7: a quote"),
        (HEADER + "plain,1,no,{-1}\n", "line 7: the weight"),
        (HEADER, "no rows"),
        ("@attribute a relational\n", "line 1.*'relational'"),
        ("@attribute a {x,x}\n", "each once"),
        ("x,y\n1,2\n", "line 1: expected @attribute"),
    ],
)
def test_a_broken_file_names_the_line(text, message):
    with pytest.raises(pt.DataError, match=message):
        read(text)


PLAIN = "@attribute s {a,b}\n@attribute n numeric\n@attribute y {p,q}\n@data"


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("\na,NaN,p\nb,1,q\n", [("a", None, "p"), ("b", 1, "q")]),
        (" b,1,q\na,2,p\n", [("b", 1, "q"), ("a", 2, "p")]),
        ("\na,,1,,,p,\n", [("a", 1, "p")]),
        ("\n'\\141',1,\"\\160\"\n", [("a", 1, "p")]),
        ("\n{1 5, 2 q}\n{}\n{0 b,1 ?}\nb,1,q\n", [("a", 5, "q"), ("a", 0, "p"), ("b", None, "p"), ("b", 1, "q")]),
    ],
    ids=["NaN", "a row on the @data line", "runs of commas", "octal escapes", "sparse rows"],
)
def test_rows_are_read_as_weka_reads_them(rows, expected):
    data = read(PLAIN + rows)
    assert [(*row, label) for row, label in zip(data.rows, data.targets)] == expected


def test_a_no_break_space_parts_nothing():
    assert read("@attribute s {a\u00a0b,c}\n@attribute y {p}\n@data\na\u00a0b,p\n").rows == (("a\u00a0b",),)


def test_a_sparse_row_may_have_a_weight():
    assert read(PLAIN + "\n{1 5}, {2.5}\n{}\n").weights == (2.5, 1)


def test_sparse_rows_cannot_fill_the_memory(monkeypatch):
    monkeypatch.setattr("puretree.readers.arff_syntax.MAX_SPARSE_CELLS", 10)
    with pytest.raises(pt.DataError, match="sparse rows are past the limit"):
        read(PLAIN + "\n{}" * 20)


def test_a_declared_list_of_values_is_no_ranking():
    assert not read(HEADER + ROWS).features[0].ordered
