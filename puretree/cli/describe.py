"""Summarise a table: each column, the class balance, missing cells, duplicate rows and correlations."""

from argparse import ArgumentParser, Namespace

from puretree.cli.inputs import add_table_arguments, read_table
from puretree.data.summary import describe


def add_arguments(parser: ArgumentParser) -> None:
    add_table_arguments(parser)


def run(arguments: Namespace) -> None:
    print(describe(read_table(arguments)))
