"""The DATA argument, and the options that say how to read it."""

import os
import sys
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Iterator
from typing import Any

from attrs import fields_dict

from puretree.base.errors import DataError, OptionError
from puretree.data.table import Dataset
from puretree.model.tree import Tree
from puretree.readers.arff import arff_like, read_arff
from puretree.readers.csv_like import csv_batches
from puretree.readers.csv_reader import read_csv
from puretree.readers.csv_records import CsvOptions
from puretree.readers.examples import EXAMPLES, example_file
from puretree.readers.sources import Source, open_text

DATA_HELP = f"a CSV or ARFF file (.gz too), - for standard input, or an example: {', '.join(EXAMPLES)}"


def line_numbers(text: str) -> list[int]:
    return [int(part) for part in text.split(",")]


def add_file_arguments(parser: ArgumentParser, optional: bool = False) -> None:
    """Add DATA, and the options for how a file is written."""
    parser.add_argument("data", metavar="DATA", nargs="?" if optional else None, help=DATA_HELP)
    add = parser.add_argument_group("how the file is written").add_argument
    add("--encoding", default="utf-8", help="such as cp1252 or utf-16 (default: utf-8)")
    add(
        "--delimiter",
        type=lambda text: "\t" if text in ("tab", r"\t") else text,
        metavar="CHAR",
        help="one character, or 'tab' (default: the header's)",
    )
    add("--header", action=BooleanOptionalAction, help="whether the first row names the columns")
    add("--footer", action=BooleanOptionalAction, help="whether the last row is a total, to be left out")
    add("--skip-lines", type=line_numbers, action="extend", metavar="N[,N]", help="lines to leave out, counted from 1")
    add("--decimal", metavar="CHAR", help="the decimal mark: . or ,")
    add("--thousands", metavar="CHAR", help="the thousands separator: , . ' or a space")
    add(
        "--missing", action="append", metavar="TEXT", help="a cell that means missing, in place of ? and NA; repeatable"
    )
    add("--fold-case", action=BooleanOptionalAction, help="whether categories that differ only in letter case are one")


def add_table_arguments(parser: ArgumentParser) -> None:
    """Add DATA, and the options for a table to learn from."""
    group = parser.add_argument_group("what the columns mean (an option for several columns can be repeated)")
    group.add_argument("--target", metavar="COLUMN", help="what to predict (default: the last column)")
    group.add_argument(
        "--task", choices=["classification", "regression"], help="default: regression for fractions or over 30 numbers"
    )
    group.add_argument("--weights", metavar="COLUMN", help="the column with each row's weight")
    helps = {
        "categorical": "read as categories",
        "numeric": "read as numbers",
        "ignore": "leave out",
        "keep": "keep, though it looks like row numbers, names or dates",
    }
    for name, text in helps.items():
        group.add_argument(f"--{name}", action="append", default=[], metavar="COLUMN", help=text)
    add_file_arguments(parser)


def _source(arguments: Namespace) -> Source:
    name: str = arguments.data
    if name == "-":
        return open_text(sys.stdin.fileno(), arguments.encoding)
    if os.path.exists(name) and not (name in EXAMPLES and os.path.isdir(name)):
        return name
    if name not in EXAMPLES:
        raise DataError(f"there is no file {name}, and the examples are {', '.join(EXAMPLES)}")
    return example_file(name)


def _is_arff(arguments: Namespace) -> bool:
    if not arguments.data.lower().removesuffix(".gz").endswith(".arff"):
        return False
    given = _file_options(arguments) | {
        name: getattr(arguments, name, None) or None for name in ("weights", "categorical", "numeric")
    }
    for name, value in given.items():
        if name != "encoding" and value is not None:
            raise OptionError(f"--{name.replace('_', '-')} is for CSV files; an ARFF file declares its own form")
    return True


def _file_options(arguments: Namespace) -> dict[str, Any]:
    return {name: value for name in fields_dict(CsvOptions) if (value := getattr(arguments, name)) is not None}


def read_table(arguments: Namespace) -> Dataset:
    """Read DATA to learn from."""
    columns = {name: getattr(arguments, name) for name in ("target", "task", "ignore", "keep")}
    if _is_arff(arguments):
        return read_arff(_source(arguments), encoding=arguments.encoding, **columns)
    columns |= {name: getattr(arguments, name) for name in ("weights", "categorical", "numeric")}
    return read_csv(_source(arguments), **columns, **_file_options(arguments))


def read_batches(arguments: Namespace, tree: Tree, *, scoring: bool = False) -> Iterator[Dataset]:
    """Read DATA with a tree's columns: in batches without the target, or for `scoring` in one with it."""
    if _is_arff(arguments):
        return iter([arff_like(_source(arguments), tree, arguments.encoding)])
    return csv_batches(_source(arguments), tree, CsvOptions(**_file_options(arguments)), whole=scoring, targets=scoring)
