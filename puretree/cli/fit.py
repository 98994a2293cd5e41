"""Grow a tree from a table, and print it with its training and held-out scores.

examples:
  puretree fit iris
  puretree fit sales.csv --target churned --max-depth 4 -o model.json
"""

from argparse import ArgumentParser, Namespace

from puretree.base.errors import listing
from puretree.base.wording import value_text
from puretree.cli.inputs import add_table_arguments, read_table
from puretree.cli.learning import add_learner_arguments, chosen_folds, chosen_learner, prunes_by_default, workers
from puretree.cli.output import check_destination, note, progress_bar, write
from puretree.data.table import Dataset
from puretree.formats.model_file import to_json
from puretree.learners.protocol import learner_text
from puretree.studies.scored_fit import study


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--output", metavar="MODEL.json", help="save the tree; - writes only it to standard output"
    )
    add_table_arguments(parser)
    add_learner_arguments(parser)


def run(arguments: Namespace) -> None:
    check_destination(arguments.output, arguments.data, formats=["json"])
    data = read_table(arguments)
    _say_what_was_read(data, arguments)
    learner, folds = chosen_learner(arguments, data), chosen_folds(arguments)
    note(f"learner: {learner_text(learner)}")
    with workers(arguments.jobs) as pool, progress_bar("fitting") as progress:
        found = study(data, learner, folds=folds, seed=arguments.seed, executor=pool, progress=progress)
    if arguments.output:
        write(arguments.output, to_json(found.tree))
        if arguments.output == "-":
            return
        note(f"saved: {arguments.output}")
    note("")
    hint = ""
    if found.pruning and found.pruning.chosen:
        hint = " (--no-prune keeps them all)"
    elif prunes_by_default(arguments) and not found.pruning:
        hint = " (the whole tree: too few rows to prune by cross-validation)"
    print(f"{found.tree}\n\nTree: {found.size}{hint}\n\nTraining scores, on the rows that the tree was fitted to:")
    if found.validation:
        print(
            f"{found.training.headline}\n\nCross-validated scores, from {folds} folds that no growing or pruning saw:"
        )
        print(found.validation)
    else:
        print(f"{found.training}\n\nNo held-out scores: {found.why_not_validated}" + " (--folds 5)." * (not folds))


def _say_what_was_read(data: Dataset, arguments: Namespace) -> None:
    source = "" if arguments.target else " (the last column; change with --target)"
    classes = f", {len(data.classes)} class{'es' * (len(data.classes) > 1)}" if data.classes else ""
    note(f"rows: {len(data)}\ntarget: {value_text(data.target)}{source}")
    note(f"task: {data.task}{classes}" + " (change with --task)" * (not arguments.task))
    for kind, title in ("number", "numbers"), ("category", "categories"):
        if names := [feature.name for feature in data.features if feature.kind == kind]:
            note(f"{title}: {listing(names, limit=70)}")
    categories = {feature.name: feature.values for feature in data.features} | {data.target: data.classes}
    if doubtful := [name for name, values in categories.items() if "NA" in values]:
        note(f"note: 'NA' is a category in {listing(doubtful)}; if it means missing, add --missing NA")
