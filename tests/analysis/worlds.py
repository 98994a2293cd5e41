"""Trees over a domain small enough to list: a row for each way that their tests can fall."""

from itertools import product

from hypothesis import strategies as st

import puretree as pt
from puretree.testing import trees

VALUES = {"x": [0, 1, 2, 3, None], "y": [0, 1, 2, 3, None], "colour": ["blue", "green", "red", "teal", None]}
CUTS = st.sampled_from([0, 1, 2])
CLASSIFIERS = st.one_of(
    trees(thresholds=CUTS, classes="pq"),
    trees(thresholds=CUTS, blending=True),
    trees(thresholds=CUTS, blending=True, probabilities=True),
    trees(thresholds=CUTS, blending=True, classes="pq", costs=True),
    trees(thresholds=CUTS, blending=True, probabilities=True, costs=True),
)
REGRESSORS = trees(thresholds=CUTS, task="regression") | trees(thresholds=CUTS, task="regression", blending=True)
TREES = CLASSIFIERS | REGRESSORS
ROWS = st.fixed_dictionaries({name: st.sampled_from(values) for name, values in VALUES.items()})


def all_rows(complete=False, **fixed):
    """Return every row; a keyword lists the values that its feature may take."""
    pools = {name: fixed.get(name, values[:-1] if complete else values) for name, values in VALUES.items()}
    return [dict(zip(pools, cells)) for cells in product(*pools.values())]


def outcomes(tree, complete=False, **fixed):
    return set(pt.predict(tree, all_rows(complete, **fixed)))


def chances(tree, rows):
    """Return the rows' probabilities in one flat list, to compare up to rounding."""
    return [shares.get(label, 0) for shares in pt.predict_proba(tree, rows) for label in "pqr"]


def changes(one, other):
    return [name for name in one if one[name] != other[name]]
