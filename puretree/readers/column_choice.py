"""What the file readers share: choosing columns, and leaving out rows and columns aloud."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from warnings import warn

from puretree.base.errors import DataError, DataWarning, listing
from puretree.data.build import assemble, name_list
from puretree.data.frames import RawColumn
from puretree.data.table import Dataset, pick
from puretree.model.values import Task
from puretree.readers.csv_records import column_finder


def column_chooser(names: Sequence[str]) -> Callable[[str, Iterable[str]], set[int]]:
    """Return a function from an option, and the names that it lists, to their columns."""
    find = column_finder(names)

    def choose(option: str, wanted: Iterable[str]) -> set[int]:
        chosen = set()
        for name in name_list(wanted, option):
            if (at := find(name)) is None:
                hint = "; to name several, repeat the option or give a list" * ("," in name)
                raise DataError(f"there is no column {name!r} (for {option}); there are {listing(names, 40)}{hint}")
            chosen.add(at)
        return chosen

    return choose


def finish(
    columns: Mapping[str, RawColumn],
    target: str,
    outcomes: RawColumn,
    lines: Sequence[int],
    skipped: Mapping[str, str],
    task: Task | None,
    weights: Sequence[float] | None = None,
) -> Dataset:
    """Leave out the rows that have no target, warn of all that is left out, and make the `Dataset`."""
    notes = [
        f"left out {listing(name for name in skipped if skipped[name] == reason)} ({reason}); "
        "to keep a column, name it in keep= (--keep)"
        for reason in dict.fromkeys(skipped.values())
    ]
    if None in outcomes.cells:
        kept = [row for row, label in enumerate(outcomes.cells) if label is not None]
        if not kept:
            raise DataError(f"the target column {target!r} is empty; name another with target= (--target)")
        count, first = len(lines) - len(kept), lines[outcomes.cells.index(None)]
        notes.append(f"left out {count} row{'s' * (count > 1)} with no {target!r}, the first on line {first}")
        columns = {name: RawColumn(pick(cells, kept), declared) for name, (cells, declared) in columns.items()}
        outcomes = RawColumn(pick(outcomes.cells, kept), outcomes.declared)
        weights = None if weights is None else pick(weights, kept)
    data = assemble(columns, target, outcomes, weights, task, skipped)
    for note in notes:
        warn(note, DataWarning, stacklevel=3)
    return data
