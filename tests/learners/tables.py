"""Generated tables, large enough for folds and prices to matter."""

from random import Random

from hypothesis import strategies as st

import puretree as pt


def messy_table(seed, classes=2, size=None):
    """Return numbers, few and many categories, an ordered one, gaps and perhaps weights. No classes is regression."""
    random = Random(seed)
    size, gaps = size or random.choice([30, 60, 150]), random.choice([0, 0.1])

    def row():
        cells = [round(random.gauss(0, 1), 1), random.randrange(5), random.choice("abc")]
        cells += [f"job{int(random.expovariate(0.15))}", random.choice("SML")]
        return [None if random.random() < gaps else cell for cell in cells]

    def level(x, count, kind, job, size):
        return (x or 0) - (count or 0) / 2 + (kind == "a") + 2 * (job in ("job0", "job3")) + (size == "L")

    rows = [row() for _ in range(size)]
    levels = [level(*cells) + random.gauss(0, 0.7) for cells in rows]
    targets = [f"c{min(classes - 1, max(0, int(value + 0.5)))}" for value in levels] if classes else levels
    weights = random.choice([None, [random.choice([0.2, 1, 3.5]) for _ in rows]])
    names = ["x", "count", "kind", "job", "size"]
    return pt.dataset(rows, targets, names=names, weights=weights, ordered={"size": ["S", "M", "L"]})


def messy_tables(*classes):
    return st.builds(messy_table, st.integers(0, 10**6), st.sampled_from(classes))


def shuffled(data, seed=0):
    return data.take(Random(seed).sample(range(len(data)), len(data)))
