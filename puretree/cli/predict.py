"""Write a prediction for each row of DATA, in order, as CSV. Columns are matched by name.

examples:
  puretree predict model.json new.csv --proba -o predictions.csv
"""

import csv
import re
from argparse import ArgumentParser, Namespace

from puretree.base.errors import OptionError, listing
from puretree.base.scalars import Value
from puretree.cli.inputs import add_file_arguments, read_batches
from puretree.cli.output import check_destination, destination, note
from puretree.formats.model_file import load
from puretree.predicting.tables import predict, predict_proba
from puretree.readers.text_column import parse_numbers

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL.json")
    parser.add_argument("--proba", action="store_true", help="add a column with each class's probability")
    parser.add_argument("-o", "--output", metavar="FILE.csv", help="default: standard output")
    add_file_arguments(parser)


def run(arguments: Namespace) -> None:
    check_destination(arguments.output, arguments.model, arguments.data)
    tree = load(arguments.model)
    if arguments.proba and not tree.classes:
        raise OptionError("--proba needs a classification tree, and this one predicts numbers")
    cells = {label: as_text(label) for label in tree.classes}
    header = [["prediction", *(f"probability_{label}" for label in tree.classes if arguments.proba)]]
    warned = set()
    with destination(arguments.output) as file:
        # Spreadsheets in many countries split at semicolons, which could start a formula within a label.
        risky = any(re.search(r"[;\t\r]", label) for label in tree.classes if isinstance(label, str))
        writer = csv.writer(file, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC if risky else csv.QUOTE_MINIMAL)
        for batch in read_batches(arguments, tree):
            for own, found in zip(tree.features, batch.features):
                if own.values and own != found and own.name in tree.tested and own.name not in warned:
                    warned.add(own.name)
                    fresh = listing(found.values[len(own.values) :], limit=5)
                    note(f"note: column {own.name!r} has categories that the tree has not seen, such as {fresh}")
            rows = [[cells.get(guess, guess)] for guess in predict(tree, batch)]
            for row, shares in zip(rows, predict_proba(tree, batch) if arguments.proba else ()):
                row += shares.values()
            writer.writerows(header + rows)
            header = []


def as_text(label: Value) -> Value:
    """Put an apostrophe before a text that a spreadsheet would run as a formula.

    >>> [as_text(label) for label in ("=1+1", "-", "-5", "a=b")]
    ["'=1+1", '-', '-5', 'a=b']
    """
    harmless = (
        not isinstance(label, str) or not _FORMULA.match(label) or not label.strip("+-") or parse_numbers([label])
    )
    return label if harmless else f"'{label}"
