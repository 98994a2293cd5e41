"""The tables that the benchmarks run on, in the form that each library takes."""

import time
import warnings
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn import datasets
from sklearn.preprocessing import OneHotEncoder

import puretree as pt
from tests.benchmarks.scaling import floats

# The rows and classes of each table of ten Gaussian columns. With no classes, the target is a number.
GENERATED = {
    "floats_2_classes": (20_000, 2),
    "floats_5_classes": (20_000, 5),
    "floats_regression": (20_000, 0),
    "small_3_classes": (300, 3),
    "small_5_classes": (600, 5),
    "small_8_classes": (900, 8),
    "small_regression": (900, 0),
    "medium_regression": (5000, 0),
}


class Table(NamedTuple):
    name: str
    data: pt.Dataset
    path: Path | None = None


def tables(folder=None, only=()):
    """Yield the shipped and generated tables, and those in `folder`, which win where names are the same."""
    makers = {
        name: lambda name=name: pt.dataset(*getattr(datasets, f"load_{name}")(return_X_y=True))
        for name in ("breast_cancer", "digits", "diabetes", "iris", "wine")
    }
    makers["car"] = lambda: pt.example("car")
    for name, (rows, classes) in GENERATED.items():
        makers[name] = lambda rows=rows, classes=classes: pt.dataset(*floats(rows, classes=classes))
    paths = {path.name.split(".")[0]: path for path in sorted(Path(folder).glob("*.csv*"))} if folder else {}
    for name in only or makers | paths:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", pt.DataWarning)
            data = pt.read_csv(paths[name]) if name in paths else makers[name]()
        yield Table(name, data, paths.get(name))


def arrays(data):
    """Return ready arrays of the numbers and of the categories, with "" for a missing category."""
    pairs = list(zip(data.features, data.columns))
    numbers = np.array([cells for feature, cells in pairs if feature.is_number], dtype=float)
    texts = [[cell or "" for cell in cells] for feature, cells in pairs if not feature.is_number]
    return np.ascontiguousarray(numbers.reshape(-1, len(data)).T), np.array(texts, dtype=object).T


def one_hot(numbers, categories):
    if not categories.size:
        return numbers
    return np.hstack([numbers, OneHotEncoder(sparse_output=False, dtype=np.float32).fit_transform(categories)])


def print_table(header, rows):
    """Print rows as Markdown, each as soon as it is ready."""
    print("\n| " + " | ".join(header) + " |\n|---|" + "--:|" * (len(header) - 1))
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)


def seconds(work, budget=1.0, clock=time.process_time):
    """Return the least time of the runs that fit the budget, and of at least one."""
    times = []
    while sum(times) < budget and len(times) < 30:
        start = clock()
        work()
        times.append(clock() - start)
    return min(times)
