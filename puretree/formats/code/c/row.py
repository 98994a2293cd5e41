"""The row's struct, and the code and tables that send a row one way or the other at a fork."""

from collections.abc import Sequence
from enum import IntEnum
from textwrap import indent

from puretree.base.scalars import Value
from puretree.formats.code.c import templates
from puretree.formats.code.c.forms import Form
from puretree.formats.code.c.layout import Fork
from puretree.formats.code.c.names import Constants, field_names, string
from puretree.formats.code.c.tables import Runs, Tables, narrowest
from puretree.formats.code.c.templates import filled
from puretree.formats.code.lowering import utf8
from puretree.model.features import Feature

FIRST_CODE = 2  # 0 is a missing value, as a field that is left out is 0, and 1 is any other value.


class _Kind(IntEnum):
    THRESHOLD = 0
    NUMBERS = 1
    TEXTS = 2


class RowType:
    """A field for each feature. Text comes as a string or, `as_codes`, as an enum constant."""

    def __init__(self, features: Sequence[Feature], form: Form, as_codes: bool) -> None:
        self._form, self._as_codes = form, as_codes
        self._columns = [feature.name for feature in features]
        self._fields = field_names(self._columns)
        texts = [feature for feature in features if feature.is_text]
        self._codes = {f.name: {value: code for code, value in enumerate(f.values, FIRST_CODE)} for f in texts}
        code_type = narrowest([FIRST_CODE - 1 + len(feature.values) for feature in texts])
        self._text_type = code_type if as_codes else "const char *"
        self._numbers, self._members, self._texts = Runs[str](), Runs[int](), Runs[int]()

    def declaration(self, constants: Constants) -> str:
        enums, lines = [], []
        for column in self._columns:
            field = self._fields[column]
            kind = self._text_type if column in self._codes else self._form.cell_type
            declarator = f"{kind} {field}".replace("* ", "*")
            lines.append(f"    {declarator};" + ("" if field == column else f" /* {string(column)} */"))
            if self._as_codes and column in self._codes:
                values = list(self._codes[column])
                enums.append(enum(f"The values of {field}.", constants, field, ["missing", "unseen"], values))
        return "".join(enums) + filled(templates.ROW, fields="\n".join(lines) or "    char unused;")

    def way_function(self, forks: Sequence[Fork], tables: Tables) -> str:
        """Add the forks' tables, and return the function that reads them. It has only the kinds of test in use."""
        if not forks:
            return templates.NO_WAY
        columns = Runs[str]()
        tables.add_whole("columns", [columns.start(fork.feature) for fork in forks])
        offsets = [f"offsetof(${{name}}_row, {self._fields[column]})" for column in columns.items]
        tables.add("offsets", narrowest([8 * len(self._fields) - 1]), offsets)
        tables.add_whole("rules", [f.missing_way | f.members_way << 2 | self._kind(f) << 3 for f in forks])
        tables.add_whole("operands", [self._operand(fork) for fork in forks])
        *earlier, last = kinds = sorted(set(map(self._kind, forks)))
        if kinds != [_Kind.TEXTS]:
            tables.add("numbers", self._form.cell_type, self._numbers.items)
        if kinds != [_Kind.THRESHOLD]:
            tables.add_whole("members", self._members.items)
        helper = ""
        if _Kind.TEXTS in kinds and not self._as_codes:
            tables.add_whole("texts", self._texts.items)
            helper = templates.SAME_TEXT
        tests = [f"if (rule >> 3 == {kind:d}) {{\n{indent(self._test(kind), '    ')}}}\n" for kind in earlier]
        return helper + filled(templates.WAY, tests=indent("".join([*tests, self._test(last)]), "    "))

    def _kind(self, fork: Fork) -> _Kind:
        if fork.threshold is not None:
            return _Kind.THRESHOLD
        return _Kind.TEXTS if fork.feature in self._codes else _Kind.NUMBERS

    def _operand(self, fork: Fork) -> int:
        """Return where a fork's threshold is, or else its count of members, which they follow."""
        if fork.threshold is not None:
            return self._numbers.start(self._form.cut(fork.threshold, fork.feature))
        return self._members.start(len(fork.members), *(self._member(value, fork.feature) for value in fork.members))

    def _member(self, value: Value, column: str) -> int:
        if column not in self._codes:
            return self._numbers.start(self._form.category(value, column))
        return self._codes[column][value] if self._as_codes else self._texts.start(*utf8(value, "C"), 0)

    def _test(self, kind: _Kind) -> str:
        form = self._form
        if kind is _Kind.THRESHOLD:
            return filled(templates.THRESHOLD_TEST, cell_type=form.cell_type, is_missing=form.is_missing)
        if kind is _Kind.NUMBERS:
            value_type, is_missing, is_member = form.cell_type, form.is_missing, "value == ${name}_numbers_at(member)"
        else:
            value_type, is_missing = self._text_type, "!value"
            is_member = "value == member" if self._as_codes else "${name}_is_text(value, member)"
        return filled(templates.MEMBER_TEST, value_type=value_type, is_missing=is_missing, is_member=is_member)


def enum(comment: str, constants: Constants, group: str, own: Sequence[str], values: Sequence[Value]) -> str:
    """Declare a constant for each of the header's `own` words, and then for each value, counting from 0."""
    names = constants.named(group, own) + constants.named(group, map(str, values))
    notes = [*("" for _ in own), *(f" /* {string(str(value))} */" for value in values)]
    commas = [*("," for _ in names[1:]), ""]
    lines = [f"    {name}{comma}{note}" for name, comma, note in zip(names, commas, notes)]
    return filled(templates.ENUM, comment=comment, constants="\n".join(lines))
