"""Score a saved tree on a table that has its target column."""

from argparse import ArgumentParser, Namespace

from puretree.cli.inputs import add_file_arguments, read_batches
from puretree.formats.model_file import load
from puretree.scoring.metrics import evaluate


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL.json")
    add_file_arguments(parser)


def run(arguments: Namespace) -> None:
    tree = load(arguments.model)
    [data] = read_batches(arguments, tree, scoring=True)
    print(evaluate(tree, data))
