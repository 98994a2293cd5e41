"""Write one offline HTML page that runs from the data through the tree to its scores.

examples:
  puretree report penguins -o report.html
"""

from argparse import ArgumentParser, Namespace

from puretree.cli.inputs import add_table_arguments, read_table
from puretree.cli.learning import add_learner_arguments, chosen_folds, chosen_learner, workers
from puretree.cli.output import check_destination, progress_bar, write
from puretree.views.page import report


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("-o", "--output", metavar="FILE.html", help="default: standard output")
    add_table_arguments(parser)
    add_learner_arguments(parser)


def run(arguments: Namespace) -> None:
    check_destination(arguments.output, arguments.data, formats=["html"])
    data = read_table(arguments)
    learner, folds = chosen_learner(arguments, data), chosen_folds(arguments)
    with workers(arguments.jobs) as pool, progress_bar("fitting") as progress:
        page = report(data, learner, folds=folds, seed=arguments.seed, executor=pool, progress=progress)
    write(arguments.output, page)
