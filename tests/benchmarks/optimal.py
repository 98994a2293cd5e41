"""`Optimal` beside the compiled solvers, and beside greedy trees of the same depth on held-out rows."""

import time

import numpy as np
from pycontree import ConTree
from pystreed import STreeDClassifier

import puretree as pt
from tests.benchmarks.accuracy import fold_numbers, ours
from tests.benchmarks.tables import arrays, print_table, tables


def main(folder, only):
    header = [
        "Table",
        "Depth",
        "Errors",
        "Seconds",
        "Peer",
        "Its errors",
        "Its seconds",
        "Held out: `Optimal`",
        "`Cart`",
    ]
    suited = [table for table in tables(folder, only) if table.data.classes and len(table.data) <= 10_000]
    print_table(header, (compare(name, data, depth) for name, data, _ in suited for depth in (2, 3)))


def compare(name, data, depth):
    learner, start = pt.Optimal(max_depth=depth), time.process_time()
    found = pt.optimize(data, learner)
    own = time.process_time() - start
    numbers, _ = arrays(data)
    # A missing category is no category, as in `Optimal`, so it gets no column of its own.
    flags = [[cell == value for cell in cells] for f, cells in zip(data.features, data.columns) for value in f.values]
    rows, labels = np.column_stack([numbers, *flags]), np.unique(data.targets, return_inverse=True)[1]
    peer = (
        ConTree(max_depth=depth, time_limit=60)
        if numbers.size
        else STreeDClassifier(max_depth=depth, cost_complexity=0)
    )
    rows, start = rows if numbers.size else rows.astype(int), time.process_time()
    peer.fit(rows, labels)
    theirs = time.process_time() - start
    folds = fold_numbers(data)
    held_out = [
        pt.evaluate(
            pt.optimize(data.take(np.flatnonzero(folds != fold)), learner).tree,
            data.take(np.flatnonzero(folds == fold)),
        ).accuracy
        for fold in (range(5) if found.proved else ())
    ]
    return (
        name,
        depth,
        f"{found.errors}{'' if found.proved else ', not proved'}",
        f"{own:.2f}",
        "pycontree" if numbers.size else "pystreed",
        np.count_nonzero(peer.predict(rows) != labels),
        f"{theirs:.3f}",
        f"{np.mean(held_out):.1%}" if held_out else "-",
        f"{ours(data, pt.Cart(max_depth=depth))[0]:.1%}",
    )
