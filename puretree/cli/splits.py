"""Show each column's best test at one node, which of them won and why.

Nodes have the numbers that `puretree fit` prints for the same data and options.

examples:
  puretree splits weather --learner id3 --node 2
"""

from argparse import ArgumentParser, Namespace

from puretree.cli.inputs import add_table_arguments, read_table
from puretree.cli.learning import add_learner_arguments, chosen_learner
from puretree.cli.output import progress_bar
from puretree.studies.split_table import split_table


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--node", type=int, default=0, metavar="N", help="default: 0, the root")
    add_table_arguments(parser)
    add_learner_arguments(parser, validates=False)


def run(arguments: Namespace) -> None:
    data = read_table(arguments)
    with progress_bar("fitting") as progress:
        table = split_table(data, chosen_learner(arguments, data), node=arguments.node, progress=progress)
    print(table)
