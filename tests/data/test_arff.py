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
