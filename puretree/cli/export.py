"""Write a saved tree as code that predicts exactly as it does.

examples:
  puretree export model.json --to c --name churn -o churn.h
  puretree export model.json --to postgresql
"""

from argparse import ArgumentParser, Namespace

from puretree.base.errors import OptionError
from puretree.cli.output import check_destination, write
from puretree.formats.code.c import to_c
from puretree.formats.code.javascript import to_javascript
from puretree.formats.code.python import to_python
from puretree.formats.code.sql import to_sql
from puretree.formats.code.sql_dialects import DIALECTS
from puretree.formats.model_file import load


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("model", metavar="MODEL.json")
    add(
        "--to",
        required=True,
        choices=["python", "javascript", "c", "sql", *DIALECTS],
        help="the language, or an SQL engine",
    )
    add("--dialect", choices=list(DIALECTS), help="for --to sql (default: sqlite)")
    add("--name", help="for --to c: the prefix of the header's names (default: tree)")
    add("-o", "--output", metavar="FILE", help="default: standard output")


def run(arguments: Namespace) -> None:
    check_destination(arguments.output, arguments.model)
    for option, language in ("dialect", "sql"), ("name", "c"):
        if getattr(arguments, option) and arguments.to != language:
            raise OptionError(f"--{option} is only for --to {language}")
    tree = load(arguments.model)
    if arguments.to == "c":
        code = to_c(tree, arguments.name or "tree")
    elif arguments.to in ("python", "javascript"):
        code = to_python(tree) if arguments.to == "python" else to_javascript(tree)
    else:
        code = to_sql(tree, arguments.dialect or "sqlite" if arguments.to == "sql" else arguments.to)
    write(arguments.output, code)
