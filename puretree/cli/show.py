"""Print a saved tree or its rules, or draw it.

examples:
  puretree show model.json --rules
  puretree show model.json -o tree.svg
"""

from argparse import ArgumentParser, Namespace

from puretree.analysis.rulebook import Rule, rules
from puretree.base.errors import OptionError
from puretree.base.options import whole
from puretree.cli.output import check_destination, json_text, write
from puretree.formats.model_file import load, to_json
from puretree.model.text import tree_text
from puretree.model.tree import expect_node
from puretree.views.dot import to_dot
from puretree.views.drawing import draw


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("model", metavar="MODEL.json")
    add("-o", "--output", metavar="FILE", help="a name that ends in .svg or .dot gets a picture, and any other text")
    add("--max-depth", type=int, metavar="N", help="show only this many levels")
    add("--node", type=int, metavar="N", help="print only what is below this node")
    add("--rules", action="store_true", help="print one rule for each leaf")
    add("--complete", action="store_true", help="with --rules: leave out what happens to missing values")
    add("--json", action="store_true", help="print JSON")


def run(arguments: Namespace) -> None:
    is_listing = arguments.rules or arguments.json
    formats = ["json"] if arguments.json else ["txt"] if is_listing else ["txt", "svg", "dot"]
    check_destination(arguments.output, arguments.model, formats=formats)
    whole(0, optional=True)("--max-depth", arguments.max_depth)
    tree, suffix = load(arguments.model), (arguments.output or "").lower().rpartition(".")[2]
    is_picture = suffix in ("svg", "dot", "gv")
    if is_listing and arguments.max_depth is not None:
        raise OptionError("--max-depth does not go with --rules or --json, which cover the whole tree")
    if arguments.node and (is_picture or is_listing):
        raise OptionError("--node is only for the tree as plain text")
    result: object
    if arguments.rules:
        found = rules(tree, complete=arguments.complete)
        result = json_text(list(map(_rule_record, found))) if arguments.json else found
    elif is_picture:
        result = (draw if suffix == "svg" else to_dot)(tree, max_depth=arguments.max_depth)
    else:
        result = (
            to_json(tree)
            if arguments.json
            else tree_text(tree, arguments.max_depth, expect_node(tree, arguments.node or 0))
        )
    write(arguments.output, result)


def _rule_record(rule: Rule) -> dict[str, object]:
    figures = {name: getattr(rule, name) for name in ("prediction", "weight", "support", "confidence")}
    conditions = {name: domain.record() for name, domain in rule.conditions.items()}
    return {"node": rule.node, "if": rule.premise, "conditions": conditions, **figures}
