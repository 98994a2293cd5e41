"""The inputs of the laws. A case is a table and a learner that takes it.

`datasets` draws cells from a few values on purpose. Ties, repeats and gaps are where trees go wrong, and random floats
would almost never produce one.
"""

from random import Random

from hypothesis import strategies as st

import puretree as pt
from puretree.testing import datasets

CARTS = [pt.Cart(), pt.Cart(criterion="entropy")]
ID3S = [pt.Id3(), pt.Id3(criterion="gain_ratio", thresholds="mean"), pt.Id3(thresholds="median")]
UNLIMITED = CARTS + ID3S
"""The learners for classes that split for as long as they can."""

CLASSIFIERS = [
    *UNLIMITED,
    *[pt.C45(), pt.C45(prune=False, min_weight=1), pt.Optimal()],
    *[pt.Pruned(pt.Cart()), pt.Pruned(pt.Id3()), pt.Cart(max_depth=2, class_weight="balanced")],
]
REGRESSORS = [pt.RegressionCart(), pt.Pruned(pt.RegressionCart()), pt.RegressionCart(criterion="absolute_error")]
FOREST = pt.RandomForest(n_trees=3)


def cases(tables, learners):
    return st.tuples(tables, st.sampled_from(learners))


@st.composite
def telling_tables(draw, tasks=("classification", "regression")):
    """Draw tables whose targets follow their features, with some noise.

    The targets of `datasets` are arbitrary, and a learner that resists noise rightly answers those with one leaf.
    Laws would then hold for it without ever being tried.
    """
    task, size, random = draw(st.sampled_from(tasks)), draw(st.integers(40, 80)), Random(draw(st.integers(0, 9999)))
    gaps, weights = draw(st.sampled_from([0, 0.1])), draw(st.sampled_from([(1,), (1, 2, 0.5)]))
    effects = {value: random.gauss(0, 1) for value in [*range(5), *"abcd"]}
    rows = [[random.randrange(5), round(random.random(), 2), random.choice("abcd")] for _ in range(size)]
    scores = [round(effects[x] + y + effects[kind] + random.gauss(0, 0.2), 2) for x, y, kind in rows]
    middle = sorted(scores)[size // 2]
    return pt.dataset(
        [[None if random.random() < gaps else cell for cell in row] for row in rows],
        scores if task == "regression" else ["p" if score < middle else "q" for score in scores],
        names=["x", "y", "kind"],
        weights=random.choices(weights, k=size),
        task=task,
    )


TEXTBOOK_CASES = cases(datasets(weights=True), CLASSIFIERS) | cases(
    datasets(task="regression", weights=True), REGRESSORS
)
AWKWARD_TABLES = datasets(weights=True) | datasets(task="regression", weights=True)
TREE_CASES = TEXTBOOK_CASES | cases(telling_tables() | AWKWARD_TABLES, [pt.Auto()])
MODEL_CASES = TREE_CASES | cases(telling_tables() | AWKWARD_TABLES, [FOREST])
DISTILLED_CASES = cases(telling_tables() | AWKWARD_TABLES, [pt.Distilled(FOREST)])
"""These are apart because each fit invents thousands of rows, so their laws get only a few examples."""
