"""The fixed parts of a C header."""

from string import Template

# The keywords of C and C++, and the lower-case macros of the standard headers and of common compilers.
RESERVED = frozenset(
    [
        "alignas",
        "alignof",
        "and",
        "and_eq",
        "asm",
        "assert",
        "auto",
        "bitand",
        "bitor",
        "bool",
        "break",
        "case",
        "catch",
        "char",
        "class",
        "compl",
        "complex",
        "concept",
        "const",
        "const_cast",
        "consteval",
        "constexpr",
        "constinit",
        "continue",
        "decltype",
        "default",
        "delete",
        "do",
        "double",
        "dynamic_cast",
        "else",
        "enum",
        "errno",
        "explicit",
        "export",
        "extern",
        "false",
        "far",
        "float",
        "for",
        "friend",
        "goto",
        "i386",
        "if",
        "imaginary",
        "inline",
        "int",
        "linux",
        "long",
        "math_errhandling",
        "mutable",
        "namespace",
        "near",
        "new",
        "noexcept",
        "noreturn",
        "not",
        "not_eq",
        "nullptr",
        "operator",
        "or",
        "or_eq",
        "private",
        "protected",
        "public",
        "register",
        "reinterpret_cast",
        "requires",
        "restrict",
        "return",
        "short",
        "signed",
        "sizeof",
        "static",
        "static_assert",
        "static_cast",
        "stderr",
        "stdin",
        "stdout",
        "struct",
        "sun",
        "switch",
        "template",
        "this",
        "thread_local",
        "throw",
        "true",
        "try",
        "typedef",
        "typeid",
        "typename",
        "typeof",
        "union",
        "unix",
        "unsigned",
        "using",
        "virtual",
        "void",
        "volatile",
        "wchar_t",
        "while",
        "xor",
        "xor_eq",
    ]
)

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
