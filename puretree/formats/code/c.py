"""`to_c`: a C99 header that allocates nothing and does not recurse."""

import re
from collections.abc import Callable, Iterable, Sequence
from string import Template

from puretree.base.errors import OptionError, brief
from puretree.base.scalars import Value
from puretree.formats.code.lowering import (
    Condition,
    Decision,
    Outcome,
    Program,
    double,
    guarded,
    if_statements,
    lower,
    utf8,
)
from puretree.model.answers import TIE
from puretree.model.tree import Tree

# The keywords of C and C++, and the lower-case macros of the standard headers and of common compilers.
_WORDS = """
alignas alignof and and_eq asm assert auto bitand bitor bool break case catch char class compl complex concept const
const_cast consteval constexpr constinit continue decltype default delete do double dynamic_cast else enum errno
explicit export extern false far float for friend goto i386 if imaginary inline int linux long math_errhandling
mutable namespace near new noexcept noreturn not not_eq nullptr operator or or_eq private protected public register
reinterpret_cast requires restrict return short signed sizeof static static_assert static_cast stderr stdin stdout
struct sun switch template this thread_local throw true try typedef typeid typename typeof union unix unsigned using
virtual void volatile wchar_t while xor xor_eq
"""
RESERVED = frozenset(_WORDS.split())

HEADER = Template("""\
/* A decision tree, exported by puretree. A missing number is NaN, and a missing text is NULL. */
#ifndef ${NAME}_H
#define ${NAME}_H

#include <float.h>
#include <math.h>
#include <string.h>

#if DBL_MANT_DIG != 53 || (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__)
#error "this tree needs 64-bit doubles with NaN to predict as it was trained to"
#endif

typedef struct {
$fields
} ${name}_row;
$body
#endif
""")

CLASSES = Template("""
#define ${NAME}_N_CLASSES $count

/* The label of a position in the probabilities. */
static inline $label ${name}_class(int position) {
    static $label const classes[] = {$labels};
    return classes[position];
}
""")

WALK = Template("""
/* A split reads a column (a leaf has -1). Its categories, its blend and a leaf's shares are spans of the tables. */
typedef struct {
    long column, low, other, missing, first_key, end_key, first_share, end_share;
    double threshold;
    $label prediction;
} ${name}_node;

/* Adds the row's leaves into totals, and returns its one leaf, or NULL if it was blended. */
static inline const ${name}_node *${name}_walk(const ${name}_row *row, double *totals) {
    static const ${name}_node nodes[] = {
$nodes
    };
    static const struct { const char *text; double number; long child; } keys[] = {
$keys
    };
    static const struct { long position; double part; } shares[] = {
$shares
    };
    const double numbers[] = {$numbers};
    const char *const texts[] = {$texts};
    struct { long next, end; double share; } open[$stack];
    const ${name}_node *node = nodes;
    double share = 1.0;
    long depth = 0, at;
    int blended = 0;
    (void)row;
    for (;;) {
        if (node->column >= 0) {
            const double number = numbers[node->column];
            const char *const text = texts[node->column];
            long child = node->missing;
            if (text != NULL || number == number) {
                child = node->low >= 0 && number <= node->threshold ? node->low : node->other;
                for (at = node->first_key; at < node->end_key; at++) {
                    if (text && keys[at].text ? strcmp(text, keys[at].text) == 0 : number == keys[at].number) {
                        child = keys[at].child;
                    }
                }
            }
            if (child >= 0) {
                node = nodes + child;
                continue;
            }
            blended = 1;
            open[depth].next = node->first_share;
            open[depth].end = node->end_share;
            open[depth++].share = share;
        } else {
            for (at = node->first_share; totals && at < node->end_share; at++) {
                volatile double part = share * shares[at].part; /* A fused multiply-add would round otherwise. */
                totals[shares[at].position] += part;
            }
        }
        while (depth > 0 && open[depth - 1].next == open[depth - 1].end) depth--;
        if (depth == 0) return blended ? NULL : node;
        at = open[depth - 1].next++;
        share = open[depth - 1].share * shares[at].part;
        node = nodes + shares[at].position;
    }
}
""")

PREDICT_NUMBER = Template("""
static inline double ${name}_predict(const ${name}_row *row) {
    double mean = 0.0;
    const ${name}_node *leaf = ${name}_walk(row, &mean);
    return leaf ? leaf->prediction : mean;
}
""")

PREDICT_CLASS = Template("""
static inline void ${name}_predict_proba(const ${name}_row *row, double out[${NAME}_N_CLASSES]) {
    for (int at = 0; at < ${NAME}_N_CLASSES; at++) out[at] = 0.0;
    ${name}_walk(row, out);
}

static inline $label ${name}_predict(const ${name}_row *row) {
    const ${name}_node *leaf = ${name}_walk(row, NULL);
    double totals[${NAME}_N_CLASSES], most = 0.0;
    int at;
    if (leaf) return leaf->prediction;
    ${name}_predict_proba(row, totals);
    for (at = 0; at < ${NAME}_N_CLASSES; at++) most = totals[at] > most ? totals[at] : most;
    at = 0;
    while (at < ${NAME}_N_CLASSES - 1 && totals[at] < most - $tie) at++;
    return ${name}_class(at);
}
""")


def to_c(tree: Tree, name: str = "tree") -> str:
    """Return a header with the struct `tree_row`, `tree_predict` and, for classes, `tree_predict_proba`.

    `name` replaces "tree", so that one program can hold several.

    >>> from puretree import Cart, example, fit
    >>> "if (row->petal_length <= 2.45) {" in to_c(fit(example("iris"), Cart(max_depth=1)))
    True
    """
    if not isinstance(name, str) or not re.fullmatch("[A-Za-z][A-Za-z0-9_]*", name):
        raise OptionError(f"name must be a C identifier, not {brief(name)}")
    writer = _Writer(lower(tree), name)
    body = writer.nested() if writer.program.nested else writer.flat()
    if tree.classes:
        labels = ", ".join(map(writer.label, tree.classes))
        body = CLASSES.substitute(writer.words, count=len(tree.classes), labels=labels) + body
    fields = [
        f"    {'const char *' if feature.name in writer.texts else 'double '}{writer.fields[feature.name]};"
        + f" /* {_string(feature.name)} */" * (writer.fields[feature.name] != feature.name)
        for feature in tree.features
    ]
    return HEADER.substitute(writer.words, fields="\n".join(fields) or "    char unused;", body=body)


def _string(text: str) -> str:
    """Write a literal that is safe in a comment and free of trigraphs too."""
    plain = (chr(byte) if 32 <= byte < 127 and byte not in b'"\\?*' else f"\\{byte:03o}" for byte in utf8(text, "C"))
    return f'"{"".join(plain)}"'


def _number(value: Value) -> str:
    return repr(double(value, "a C double"))


def _identifiers(names: Sequence[str]) -> dict[str, str]:
    """Name a struct field for each column: in lower case, which few macros are, and each distinct."""
    taken = {name for name in names if re.fullmatch("[a-z][a-z0-9_]*", name) and name not in RESERVED}
    fields = {name: name for name in taken}
    for position, name in enumerate(names):
        if name not in fields:
            field = re.sub("[^a-z0-9]+", "_", name.lower()).strip("_")
            field = field if field[:1].isalpha() else f"x{field}"
            while field in taken or field in RESERVED:
                field += f"_{position}"
            taken.add(fields.setdefault(name, field))
    return fields


class _Writer:
    def __init__(self, program: Program, name: str) -> None:
        self.program, tree = program, program.tree
        self.fields = _identifiers([feature.name for feature in tree.features])
        self.texts = {feature.name for feature in tree.features if feature.holds == "text"}
        whole = bool(tree.classes) and all(isinstance(c, int) and abs(c) < 2**63 for c in tree.classes)
        label = (
            "long long" if whole else "const char *" if tree.classes and isinstance(tree.classes[0], str) else "double"
        )
        self.words = {"name": name, "NAME": name.upper(), "label": label, "tie": repr(TIE)}

    def label(self, value: Value) -> str:
        if self.words["label"] == "long long":
            return str(int(value))
        return _string(value) if isinstance(value, str) else _number(value)

    def nested(self) -> str:
        def function(signature: str, result: Callable[[Outcome], str]) -> str:
            lines = [*if_statements(self.program, self._opening, "}", result, "    ")]
            start = Template(f"\nstatic inline {signature} {{").substitute(self.words)
            return "\n".join([start, *["    (void)row;"] * (len(lines) == 1), *lines, "}\n"])

        def fill(leaf: Outcome) -> str:
            return " ".join(f"out[{at}] = {share!r};" for at, share in enumerate(self.program.dense(leaf))) + " return;"

        code = function(
            "$label ${name}_predict(const ${name}_row *row)", lambda leaf: f"return {self.label(leaf.prediction)};"
        )
        if self.program.tree.classes:
            code += function("void ${name}_predict_proba(const ${name}_row *row, double out[${NAME}_N_CLASSES])", fill)
        return code

    def _opening(self, condition: Condition) -> str:
        name, operator, operands, missing = condition
        cell = f"row->{self.fields[name]}"
        if name in self.texts:
            tests, gap, known = [f"strcmp({cell}, {_string(v)}) == 0" for v in operands], f"!{cell}", cell
        else:
            sign = operator if operator in ("<=", ">") else "=="
            tests, gap, known = (
                [f"{cell} {sign} {_number(v)}" for v in operands],
                f"{cell} != {cell}",
                f"{cell} == {cell}",
            )
        test = " || ".join(tests)
        test = f"{'!' * (operator == 'not in')}({test})" if len(tests) > 1 or operator == "not in" else test
        if name in self.texts or missing or operator not in ("<=", ">", "in"):  # NaN fails those by itself.
            test = guarded(condition, test, gap, known, "||", "&&")
        return f"if ({test}) {{"

    def flat(self) -> str:
        tree = self.program.tree
        columns = {name: at for at, name in enumerate(tree.tested)}
        nodes, keys, shares = [], ["NULL, 0, 0"], ["0, 0"]  # C has no empty arrays.
        depths = [0] * len(self.program.steps)
        for number, step in enumerate(self.program.steps):
            starts = len(keys), len(shares)
            if isinstance(step, Decision):
                keys += [
                    f"{_string(v)}, 0, {c}" if isinstance(v, str) else f"NULL, {_number(v)}, {c}"
                    for v, c in step.lookup
                ]
                shares += [f"{child}, {part!r}" for child, part in step.blend]
                low, missing = (
                    -1 if step.threshold is None else step.low,
                    -1 if step.missing is None else step.missing,
                )
                route, end = (
                    f"{columns[step.feature]}, {low}, {step.other}, {missing}",
                    f"{_number(step.threshold or 0)}, 0",
                )
                for child in tree.outline.children[number]:
                    depths[child] = depths[number] + bool(step.blend)
            else:
                shares += [f"{at}, {_number(part)}" for at, part in step.probabilities or [(0, step.prediction)]]
                route, end = "-1, 0, 0, 0", f"0, {self.label(step.prediction)}"
            nodes.append(f"{route}, {starts[0]}, {len(keys)}, {starts[1]}, {len(shares)}, {end}")
        cells = [(name in self.texts, f"row->{self.fields[name]}") for name in columns]
        walk = WALK.substitute(
            self.words,
            nodes=_table(nodes),
            keys=_table(keys),
            shares=_table(shares),
            numbers=", ".join("NAN" if is_text else cell for is_text, cell in cells) or "0",
            texts=", ".join(cell if is_text else "NULL" for is_text, cell in cells) or "NULL",
            stack=max(depths) + 1,
        )
        return walk + (PREDICT_CLASS if tree.classes else PREDICT_NUMBER).substitute(self.words)


def _table(records: Iterable[str]) -> str:
    return "\n".join(f"        {{{record}}}," for record in records)
