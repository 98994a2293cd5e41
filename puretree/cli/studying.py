"""What `fit` and `report` share: a study of DATA by the options, with a test file perhaps."""

from argparse import ArgumentParser, Namespace
from functools import partial

from puretree.cli.costs import add_cost_arguments, with_chosen_costs
from puretree.cli.inputs import add_table_arguments, read_batches
from puretree.cli.learning import add_learner_arguments, workers
from puretree.cli.output import progress_bar
from puretree.data.table import Dataset
from puretree.learners.protocol import Learner
from puretree.model.forest import Model
from puretree.model.nodes import Leaf
from puretree.model.tree import Tree
from puretree.scoring.inputs import labelled_table
from puretree.studies.scored_fit import Study, study


def add_study_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--test", metavar="FILE", help="score on this table too, which is read as DATA is")
    add_table_arguments(parser)
    add_learner_arguments(parser)
    add_cost_arguments(parser)


def run_study(arguments: Namespace, data: Dataset, learner: Learner, folds: int | None) -> Study:
    """Fit and score, once the options have been tried on a model that took no time to make."""
    stand_in = Tree(Leaf(data.targets[0]), data.features, data.target, data.classes, reading=data.reading)
    decide = partial(with_chosen_costs, arguments=arguments)
    decide(stand_in)
    with workers(arguments.jobs) as pool, progress_bar("fitting") as progress:
        return study(data, learner, folds=folds, seed=arguments.seed, executor=pool, progress=progress, decide=decide)


def read_test(arguments: Namespace, model: Model) -> Dataset | None:
    """Read the file of `--test`, if there is one."""
    if arguments.test is None:
        return None
    [test] = read_batches(Namespace(**vars(arguments) | {"data": arguments.test}), model, scoring=True)
    return labelled_table(model, test)
