"""The rows of whatever holds them, ready for a model."""

from collections.abc import Iterable, Sequence
from typing import Any

from puretree.base.errors import DataError, listing
from puretree.data.frames import as_list, frame_labels, is_frame
from puretree.data.table import Dataset
from puretree.model.forest import Model


def table_rows(tree: Model, source: Any) -> Iterable[Any]:
    """Return the rows; the columns of a `Dataset` or frame are matched by name."""
    columns: dict[str, Sequence[Any]]
    if isinstance(source, Dataset):
        columns = {feature.name: cells for feature, cells in zip(source.features, source.columns)}
        present = list(columns)
    elif is_frame(source):
        labels = frame_labels(source)
        columns = {name: as_list(source[labels[name]], name) for name in tree.tested if name in labels}
        present = list(labels)
    elif hasattr(source, "keys"):
        raise DataError("expected rows, not one mapping; use predict_one, or put the row in a list")
    else:
        return source if type(source) is list else as_list(source, "rows")
    for name in tree.tested:
        if name not in columns:
            raise DataError(f"there is no column {name!r}, which the tree tests (found {listing(present)})")
    if tree.by_name or not tree.features:
        return ({name: columns[name][at] for name in tree.tested} for at in range(len(source)))
    # A column that no split tests may be absent or of another type, so a harmless constant stands in.
    blanks = {"text": ("",) * len(source), None: (0,) * len(source)}
    return zip(
        *(
            columns[feature.name] if feature.name in tree.tested else blanks.get(feature.holds, blanks[None])
            for feature in tree.features
        )
    )
