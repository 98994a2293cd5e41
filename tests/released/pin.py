"""Record what a release grows, saves and pickles, as fixtures that every later release must match.

Run it from the release's own checkout: `PYTHONPATH=. python path/to/pin.py FOLDER`.
"""

import gzip
import json
import pickle
import sys
from pathlib import Path

import puretree as pt
from puretree.sklearn import DecisionTreeClassifier, DecisionTreeRegressor

CLASSIFIERS = [
    "Cart()",
    "Cart(criterion='entropy', min_samples_leaf=3, max_leaf_nodes=12)",
    "Cart(criterion=gini, max_depth=3, class_weight='balanced')",
    "Cart(ccp_alpha=0.01, min_impurity_decrease=0.001, min_samples_split=0.05)",
    "Id3()",
    "Id3(criterion='gain_ratio', thresholds='median', min_gain=0.01)",
    "Id3(thresholds='mean', max_depth=4)",
    "C45()",
    "C45(prune=False, min_weight=1)",
    "Pruned(Cart())",
    "Pruned(Id3(), one_se=True, seed=3)",
    "Optimal()",
    "Optimal(min_samples_leaf=4, leaf_penalty=1)",
]
REGRESSORS = [
    "RegressionCart()",
    "RegressionCart(min_samples_leaf=5, max_leaf_nodes=20)",
    "RegressionCart(criterion=variance, max_depth=2)",
    "Pruned(RegressionCart())",
]
TABLES = "iris penguins titanic labor glass vote car pima weather_numeric cpu_vendor diabetes"


def read(name, weighted):
    data = pt.read_csv(Path(__file__).parent.parent / "fixtures" / "data" / f"{name}.csv.gz")
    weights = [0.1 + row % 7 / 3 for row in range(len(data))] if weighted else None
    names = [feature.name for feature in data.features]
    return pt.dataset(data.rows, data.targets, target=data.target, names=names, weights=weights, task=data.task)


def probes(data):
    """Return some rows as they are, and again with every third cell missing."""
    rows = [list(row) for row in data.rows[:: 1 + len(data) // 15]]
    return rows + [[None if (at + n) % 3 == 0 else cell for at, cell in enumerate(row)] for n, row in enumerate(rows)]


def case(name, weighted, call):
    data, learner = read(name, weighted), eval(call, {public: getattr(pt, public) for public in pt.__all__})
    tree, rows = pt.fit(data, learner), probes(data)
    record = {"table": name, "weighted": weighted, "learner": call, "file": pt.to_json(tree), "rows": rows}
    shares = [list(row.values()) for row in pt.predict_proba(tree, rows)] if tree.classes else None
    return record | {"predictions": pt.predict(tree, rows), "probabilities": shares}, (learner, tree)


def estimators():
    for estimator, name in [
        (DecisionTreeClassifier(max_depth=4), "penguins"),
        (DecisionTreeClassifier(learner=pt.C45()), "labor"),
        (DecisionTreeClassifier(learner=pt.Pruned(pt.Cart()), class_weight={"good": 2}), "labor"),
        (DecisionTreeRegressor(min_samples_leaf=3), "cpu_vendor"),
    ]:
        data = read(name, False)
        estimator.fit([list(row) for row in data.rows], list(data.targets))
        yield estimator, name, probes(data), estimator.predict(probes(data)).tolist()


if __name__ == "__main__":
    cases = [
        case(name, weighted, call)
        for name in TABLES.split()
        for weighted in ([False, True] if name in ("penguins", "labor", "cpu_vendor") else [False])
        for call in (CLASSIFIERS if read(name, False).classes else REGRESSORS)
    ]
    files = {
        "models.json": json.dumps([record for record, _ in cases]).encode(),
        "learners_and_trees.pickle": pickle.dumps([pair for _, pair in cases]),
        "estimators.pickle": pickle.dumps(list(estimators())),
        "dataset.pickle": pickle.dumps(pt.example("penguins")),
    }
    for name, content in files.items():
        (Path(sys.argv[1]) / f"{name}.gz").write_bytes(gzip.compress(content, mtime=0))
