"""Small public data sets that come with the package. They lie in data/examples, with their credits."""

from io import StringIO
from pkgutil import get_data

from puretree.base.options import one_of
from puretree.data.table import Dataset
from puretree.readers.csv_reader import read_csv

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
    return StringIO((get_data("puretree.data", f"examples/{name}.csv") or b"").decode())
