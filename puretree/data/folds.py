"""Deal rows into training and test sets, or into folds."""

from collections.abc import Iterable, Sequence
from math import ceil
from random import Random

from puretree.base.errors import DataError
from puretree.base.options import amount, plain, whole
from puretree.data.table import Dataset, expect_dataset


def train_test_split(data: Dataset, *, test_size: float = 0.2, seed: int = 0) -> tuple[Dataset, Dataset]:
    """Split the rows in two at random, each class in proportion. `test_size` is a share, or a count of rows.

    >>> from puretree import example
    >>> [len(part) for part in train_test_split(example("iris"), test_size=0.2)]
    [120, 30]
    """
    size, test_size = len(expect_dataset(data)), plain(test_size)
    if type(test_size) is int:
        whole(1)("test_size", test_size)
    else:
        amount(positive=True, most=1)("test_size", test_size)
    held = test_size if type(test_size) is int else max(1, ceil(round(test_size * size, 9)))
    if held >= size:
        raise DataError(f"test_size={test_size} leaves none of the {size} rows for training")
    dealt = _shuffled_by_class(data, seed)
    # Rows at even steps through the classes give each class its share, to within one row.
    test = {dealt[(2 * step + 1) * size // (2 * held)] for step in range(held)}
    return data.take(row for row in range(size) if row not in test), data.take(sorted(test))


def deal_folds(data: Dataset, folds: int, seed: int) -> list[int]:
    """Give each row a fold number, with each class spread evenly.

    >>> from puretree import example
    >>> deal_folds(example("iris"), 5, seed=0)[:50].count(3)
    10
    """
    numbers = [0] * len(data)
    for turn, row in enumerate(_shuffled_by_class(data, seed)):
        numbers[row] = turn % folds
    return numbers


def fold_rows(numbers: Sequence[int]) -> Iterable[tuple[list[int], list[int]]]:
    """Yield the training rows and the held-out rows of each fold."""
    for fold in sorted(set(numbers)):
        yield (
            [row for row, number in enumerate(numbers) if number != fold],
            [row for row, number in enumerate(numbers) if number == fold],
        )


def _shuffled_by_class(data: Dataset, seed: int) -> list[int]:
    whole()("seed", seed)
    # Sorted first, so that the deal does not depend on the order in which the rows came.
    keys = [
        [(cell is None, cell) for cell in cells] if None in cells else cells
        for cells in (*data.columns, data.targets, data.weights)
    ]
    rows = sorted(range(len(data)), key=list(zip(*keys)).__getitem__)
    Random(plain(seed)).shuffle(rows)
    return sorted(rows, key=data.targets.__getitem__) if data.classes else rows
