"""The C that every header is put together from. `$name` is its prefix, and `NAME_x_at(i)` reads the table `x`."""

from string import Template


def filled(template: str, **parts: object) -> str:
    """Fill in some of a template's words, and leave the others for later."""
    return Template(template).safe_substitute(parts)


HEAD = """\
/* A model exported by puretree. A missing number is ${NAME}_MISSING, and a missing text is $missing_text. */
#ifndef ${NAME}_H
#define ${NAME}_H

#include <stddef.h>
#include <stdint.h>
"""

FLOAT_PREAMBLE = """\
#include <float.h>
#if __STDC_HOSTED__
#include <math.h>
#endif

#ifdef __GNUC__
#define ${NAME}_MISSING __builtin_nanf("")
#else
#define ${NAME}_MISSING NAN
#endif

#if defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__
#error "this model needs NaN, which -ffast-math takes away"
#endif
"""

DOUBLE_PREAMBLE = """\
#if DBL_MANT_DIG != 53
#error "this model needs 64-bit doubles; for this board, export it with numbers set to float, int32 or int16"
#endif
typedef char ${name}_needs_double_precision_constants[sizeof(0.5) == sizeof(double) ? 1 : -1];
"""

DOUBLE_MIXING_PREAMBLE = """\
#if defined(FLT_EVAL_METHOD) && (FLT_EVAL_METHOD == 2 || FLT_EVAL_METHOD < 0)
#error "this model's sums need each step rounded to 64 bits; on x86, compile with -msse2 -mfpmath=sse"
#endif
"""

ROW = """
typedef struct {
$fields
} ${name}_row;
"""

ENUM = """
/* $comment */
enum {
$constants
};
"""

FLASH = """
/* An AVR copies constants into its small RAM, unless they are marked to stay in flash and are read from there. */
#ifdef __AVR_HAVE_LPMX__
#if defined(__AVR_HAVE_ELPM__) && $table_bytes > 60000
#error "this model's tables do not fit the first 64 kB of flash, which is all that they can be read from"
#endif
#define ${NAME}_FLASH __attribute__((__progmem__))
#define ${NAME}_READ(to, from) ${name}_read((uint8_t *)&(to), (const uint8_t *)&(from), sizeof(to))
static inline __attribute__((__always_inline__)) void ${name}_read(uint8_t *to, const uint8_t *from, uint8_t size) {
    while (size--) __asm__("lpm %0, Z+" : "=r"(*to++), "+z"(from));
}
#else
#define ${NAME}_FLASH
#define ${NAME}_READ(to, from) ((to) = (from))
#endif

/* The tables. Each is inside a function, so that one which is never read is never linked. */
"""

TABLE = """
static inline $kind ${name}_${title}_at(size_t at) {
    static const $kind table[] ${NAME}_FLASH = {
$body
    };
    $kind item;
    ${NAME}_READ(item, table[at]);
    return item;
}
"""

SAME_TABLE = """
static inline $kind ${name}_${title}_at(size_t at) { return ${name}_${twin}_at(at); }
"""

POOLED_TABLE = """
static inline $kind ${name}_${title}_at(size_t at) {
    return ${name}_${title}_pool_at(${name}_${title}_index_at(at));
}
"""

SAME_TEXT = """
static inline int ${name}_is_text(const char *text, size_t at) {
    for (; (uint8_t)*text == ${name}_texts_at(at); text++, at++) {
        if (!*text) return 1;
    }
    return 0;
}
"""

WAY = """
/* The way that a row takes at a fork: 0 is low, 1 is high and 2 is both. A fork's rule has the way of a missing
   value in bits 0 and 1, the way of its members in bit 2, and the kind of its test above those. */
static inline int ${name}_way(const ${name}_row *row, size_t fork) {
    const void *cell = (const char *)row + ${name}_offsets_at(${name}_columns_at(fork));
    const uint8_t rule = ${name}_rules_at(fork);
    const size_t operand = ${name}_operands_at(fork);
$tests}
"""

NO_WAY = """
static inline int ${name}_way(const ${name}_row *row, size_t fork) {
    (void)row;
    (void)fork;
    return 0;
}
"""

THRESHOLD_TEST = """\
const $cell_type value = *(const $cell_type *)cell;
if ($is_missing) return rule & 3;
return value > ${name}_numbers_at(operand);
"""

MEMBER_TEST = """\
$value_type const value = *($value_type const *)cell;
if ($is_missing) return rule & 3;
for (size_t at = operand + ${name}_members_at(operand); at > operand; at--) {
    const size_t member = ${name}_members_at(at);
    if ($is_member) return rule >> 2 & 1;
}
return !(rule & 4);
"""

LEAF = """
/* Forks and leaves are each in preorder. A low side with n leaves has n - 1 forks, so the high side is n further on. */
static inline size_t ${name}_leaf(const ${name}_row *row) {
    size_t fork = 0, first = 0, count = $n_leaves;
    while (count > 1) {
        const size_t low = ${name}_low_leaves_at(fork);
        if (${name}_way(row, fork)) {
            fork += low;
            first += low;
            count -= low;
        } else {
            fork += 1;
            count = low;
        }
    }
    return first;
}
"""

DOUBLE_ARITHMETIC = """
static inline double ${name}_times(double share, double amount) {
    volatile double product = share * amount; /* A fused multiply-add would round otherwise. */
    return product;
}

static inline double ${name}_weigh(double share, double value) { return ${name}_times(share, value); }
"""

FIXED_ARITHMETIC = """
/* Shares and ballots are whole numbers, in units of 2^-48. They are multiplied in halves, which cannot overflow. */
static inline int64_t ${name}_times(int64_t share, int64_t amount) {
    if (share == $one) return amount;
    return (share >> 24) * (amount >> 24) +
           (((share >> 24) * (amount & 0xffffff) + (share & 0xffffff) * (amount >> 24)) >> 24);
}

static inline float ${name}_weigh(int64_t share, float value) { return (float)share / (float)$one * value; }
"""

BLEND = """
        if (way == 2) {
            way = *from >= middle;
            if (!way) next = middle;
            *share = ${name}_times(*share, ${name}_parts_at(2 * fork + (size_t)way));
        }"""

NEXT_LEAF = """
/* Gives a row's first leaf in a tree, from `from` on, with its share, and moves `from` to where the next may be.
   Each call starts at the root, so no stack is needed. Forks and leaves are each in preorder. A low side with n
   leaves has n - 1 forks, so the high side is n further on. */
static inline size_t ${name}_next_leaf(const ${name}_row *row, size_t tree, size_t *from, $share_type *share) {
    size_t first = ${name}_first_leaves_at(tree), end = ${name}_first_leaves_at(tree + 1);
    size_t fork = first - tree, next = end;
    *share = $one;
    while (end - first > 1) {
        const size_t middle = first + ${name}_low_leaves_at(fork);
        int way = ${name}_way(row, fork);$blend
        if (way) {
            fork += middle - first;
            first = middle;
        } else {
            fork += 1;
            end = middle;
        }
    }
    *from = next;
    return first;
}
"""

EACH_LEAF = """\
    for (size_t tree = 0, from = 0; tree < $n_trees; tree++) {
        while (from < ${name}_first_leaves_at(tree + 1)) {
            $share_type share;
            const size_t leaf = ${name}_next_leaf(row, tree, &from, &share);"""

UNBLENDED = """\
    {
        size_t from = 0;
        $share_type share;
        const size_t leaf = ${name}_next_leaf(row, 0, &from, &share);
        if (from == $n_leaves) return ${name}_predictions_at(leaf); /* The row has just this leaf. */
    }
"""

PREDICT_NUMBER = """
static inline $real_type ${name}_predict(const ${name}_row *row) {
    return ${name}_predictions_at(${name}_leaf(row));
}
"""

MIXED_PREDICT_NUMBER = """
static inline $real_type ${name}_predict(const ${name}_row *row) {
    $real_type total = 0;
$unblended$each_leaf
            total += ${name}_weigh(share, ${name}_predictions_at(leaf));
        }
    }
    return total / $n_trees;
}
"""

PREDICT_CLASS = """
static inline void ${name}_predict_proba(const ${name}_row *row, $real_type out[${NAME}_N_CLASSES]) {
    const size_t leaf = ${name}_leaf(row);
    for (int at = 0; at < ${NAME}_N_CLASSES; at++) out[at] = 0;
    for (size_t at = ${name}_probability_starts_at(leaf); at < ${name}_probability_starts_at(leaf + 1); at++) {
        out[${name}_probability_classes_at(at)] = ${name}_probability_amounts_at(at);
    }
}

/* The position of the predicted class. */
static inline int ${name}_predict_index(const ${name}_row *row) {
    return ${name}_predictions_at(${name}_leaf(row));
}
"""

MIXED_PREDICT_CLASS = """
static inline void ${name}_predict_proba(const ${name}_row *row, $real_type out[${NAME}_N_CLASSES]) {
    for (int at = 0; at < ${NAME}_N_CLASSES; at++) out[at] = 0;
$each_leaf
            for (size_t at = ${name}_probability_starts_at(leaf); at < ${name}_probability_starts_at(leaf + 1); at++) {
                out[${name}_probability_classes_at(at)] += ${name}_weigh(share, ${name}_probability_amounts_at(at));
            }
        }
    }
    for (int at = 0; at < ${NAME}_N_CLASSES; at++) out[at] /= $n_trees;
}

/* The position of the predicted class. */
static inline int ${name}_predict_index(const ${name}_row *row) {
    $share_type votes[${NAME}_N_CLASSES], most = 0;
    size_t rank = 0;
$unblended    for (int at = 0; at < ${NAME}_N_CLASSES; at++) votes[at] = 0;
$each_leaf
            for (size_t at = ${name}_ballot_starts_at(leaf); at < ${name}_ballot_starts_at(leaf + 1); at++) {
                votes[${name}_ballot_classes_at(at)] += ${name}_times(share, ${name}_ballot_amounts_at(at));
            }
        }
    }
    for (int at = 0; at < ${NAME}_N_CLASSES; at++) most = votes[at] > most ? votes[at] : most;
    while (votes[${name}_tie_order_at(rank)] < most - $tie) rank++;
    return ${name}_tie_order_at(rank);
}
"""

NUMBER_LABEL = """
/* The label of a position in the probabilities. */
static inline $label_type ${name}_class(int position) { return ${name}_labels_at((size_t)position); }
"""

TEXT_LABEL = """
/* The label of a position in the probabilities. On an AVR it is a copy in RAM, which the next call overwrites. */
static inline const char *${name}_class(int position) {
    static const char texts[] ${NAME}_FLASH =
$texts;
    const char *const text = texts + ${name}_labels_at((size_t)position);
#ifdef __AVR_HAVE_LPMX__
    static char copy[$size];
    size_t at = 0;
    do ${NAME}_READ(copy[at], text[at]); while (copy[at++]);
    return copy;
#else
    return text;
#endif
}
"""

PREDICT_LABEL = """
static inline $label_type ${name}_predict(const ${name}_row *row) {
    return ${name}_class(${name}_predict_index(row));
}
"""
