"""Say why a row gets its prediction and, with --to, the least change that would get it another.

examples:
  puretree explain model.json iris --row 70 --to virginica
  puretree explain model.json --set petal_length=4.8 --set petal_width=? --json
"""

from argparse import ArgumentParser, Namespace

from attrs import asdict

from puretree.analysis.explanations import counterfactual, explain
from puretree.base.errors import OptionError
from puretree.base.wording import row_text
from puretree.cli.output import json_text
from puretree.cli.values import add_row_arguments, cells, chosen_row
from puretree.formats.model_file import load


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("model", metavar="MODEL.json")
    add("--to", metavar="LABEL", help="find the nearest row with this prediction; for regression, LOW..HIGH")
    add(
        "--fixed",
        action="append",
        default=[],
        metavar="NAME",
        help="with --to: a feature that may not change; repeatable",
    )
    add("--complete", action="store_true", help="consider no further missing values")
    add("--json", action="store_true", help="print JSON")
    add_row_arguments(parser)


def run(arguments: Namespace) -> None:
    tree = load(arguments.model)
    if arguments.fixed and arguments.to is None:
        raise OptionError("--fixed needs --to")
    row = chosen_row(arguments, tree)
    found = explain(tree, row, complete=arguments.complete)
    other = None
    if arguments.to is not None:
        other = counterfactual(
            tree, row, cells(tree.outcome, arguments.to), fixed=arguments.fixed, complete=arguments.complete
        )
    if arguments.json:
        leaves = [{"node": number, "share": share} for number, share in found.leaves.items()]
        record = {"row": row, "prediction": found.prediction, "path": list(map(asdict, found.path)), "leaves": leaves}
        print(
            json_text(
                record | {"reason": dict(found.reason)} | ({} if arguments.to is None else {"counterfactual": other})
            )
        )
        return
    print(found)
    if arguments.to is not None:
        changes = row_text({name: value for name, value in (other or {}).items() if value != row[name]})
        hint = " exactly; try a range, LOW..HIGH" * (other is None and not tree.classes and ".." not in arguments.to)
        answer = f"no change can do it{hint}" if other is None else changes or "no change is needed"
        print(f"\nto get {arguments.to}: {answer}")
