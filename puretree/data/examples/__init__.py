"""Small public data sets that come with the package. CREDITS.md beside this file credits them."""

from gzip import decompress
from io import StringIO
from pkgutil import get_data

from puretree.data.csv_reader import read_csv
from puretree.data.table import Dataset
from puretree.model.options import one_of

EXAMPLES = ("iris", "iris_uci", "car", "penguins", "weather")


def example(name: str) -> Dataset:
    """Return a bundled data set: iris, iris_uci, car, penguins or weather.

    >>> example("weather")
    <Dataset: 14 rows, 4 features, classification of 'play'>
    """
    return read_csv(example_file(name))


def example_file(name: str) -> StringIO:
    """Return a bundled data set as an open CSV file."""
    one_of(*EXAMPLES)("the example's name", name)
    return StringIO(decompress(get_data(__name__, f"{name}.csv.gz") or b"").decode())
