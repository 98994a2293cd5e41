"""How C4.5 scores each column and chooses a test."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from math import fsum, log2
from typing import Any, NamedTuple

from puretree.base.wording import amount_text
from puretree.data.table import Dataset
from puretree.learners.c45.portions import EPSILON, Part, Portion, class_weights, known_parts, portion, send_down
from puretree.learners.grower import PURE, Appraisal, Division
from puretree.learners.impurity import entropy
from puretree.learners.search.candidates import Candidate, exact_threshold, midpoint
from puretree.learners.search.problem import ClassProblem
from puretree.model.tests import Category, Test, Threshold

MIN_GAP = 1e-5  # J48 never cuts between values this close.
AVERAGE_SLACK = 1e-3
MANY_VALUES = 0.3  # Of the training rows. A column with that many values would raise the average gain unfairly.
MOST_SIDE_WEIGHT = 25


def _term(weight: float) -> float:
    return weight * log2(weight) if weight >= EPSILON else 0.0


def _information(weights: Iterable[float]) -> float:
    """Return the total weight times the entropy."""
    listed = list(weights)
    return _term(fsum(listed)) - fsum(map(_term, listed))


def _gain(saved: float, known: float, total: float) -> float:
    """Return the gain on the known rows, scaled by their share of the node."""
    return saved / total if abs(saved * known / total) >= EPSILON else 0.0


class _Offer(NamedTuple):
    column: int
    test: Test
    gain: float
    split_information: float
    cuts: int = 0

    @property
    def ratio(self) -> float:
        return self.gain / self.split_information if self.split_information else 0.0


def _split_information(branches: Sequence[float], total: float) -> float:
    """The rows with a missing value count as one more branch."""
    bits = _term(total) - fsum(map(_term, branches)) - _term(total - fsum(branches))
    return bits / total if abs(bits) >= EPSILON else 0.0


class C45Strategy:
    """Take the best gain ratio among the tests that gain at least the average."""

    blends = True
    rule = "the highest gain ratio of the tests with at least the average gain"

    def __init__(self, data: Dataset, min_weight: float) -> None:
        self.problem = problem = ClassProblem(data, entropy)
        self.min_weight = min_weight
        self._tests = [Category(f.name, f.values) if f.values else None for f in problem.features]
        many = [
            f.kind == "category" and MANY_VALUES * len(problem.rows) - len(f.values) <= EPSILON
            for f in problem.features
        ]
        self._left_out_of_average = [False] * len(many) if all(many) else many
        self._values = cache(lambda column: sorted(set(problem.columns[column]) - {None}))

    def root(self) -> Portion:
        return portion(self.problem, list(enumerate(self.problem.data.weights)), None)

    def divide(self, sample: Any, candidate: Candidate) -> Sequence[Portion]:
        return self._division(sample, candidate.column, candidate.test)[1]

    def _division(self, sample: Portion, column: int, test: Test) -> tuple[Candidate, list[Portion]]:
        parts, saw_missing = send_down(self.problem.columns[column], sample.part, test)
        empty = portion(self.problem, [], sample.leaf.prediction)
        children = [portion(self.problem, part, sample.leaf.prediction) if part else empty for part in parts]
        return Candidate(column, test, 0 if saw_missing else None), children

    def decide(self, sample: Any, depth: int) -> Division | str:
        leaf = sample.leaf
        if leaf.weight - leaf.counts[leaf.prediction] < EPSILON:
            return PURE if leaf.weight else "no training row reaches it"
        if 2 * self.min_weight - leaf.weight > EPSILON:
            return f"it weighs less than twice min_weight={self.min_weight}"
        offers = list(self._offers(sample))
        winner, best = None, 0.0
        average = self._average(offers)
        for offer in offers:
            if average is not None and offer.gain >= average - AVERAGE_SLACK and offer.ratio - best > EPSILON:
                winner, best = offer, offer.ratio
        if winner is None:
            return f"no test gains anything while it leaves min_weight={self.min_weight} in two branches"
        return Division(*self._division(sample, winner.column, winner.test))

    def _average(self, offers: Sequence[_Offer]) -> float | None:
        gains = [offer.gain for offer in offers if not self._left_out_of_average[offer.column]]
        return fsum(gains) / len(gains) if gains else None

    def appraise(self, sample: Any) -> Sequence[Appraisal]:
        offers = list(self._offers(sample)) if sample.part else []
        average, found = self._average(offers), []
        for offer in offers:
            parts, unknown = known_parts(self.problem.columns[offer.column], sample.part, offer.test)
            branches = [portion(self.problem, part, sample.leaf.prediction).leaf for part in parts]
            known = fsum(branch.weight or 0 for branch in branches) / sample.leaf.weight
            notes = [f"gain of the known rows × their share, {known:.4f}"] * bool(unknown)
            if offer.cuts:
                notes.append(f"gain less log2({offer.cuts} cuts) / {amount_text(sample.leaf.weight)}")
            if self._left_out_of_average[offer.column]:
                notes.append("too many values to count towards the average gain")
            if average is not None and offer.gain < average - AVERAGE_SLACK:
                notes.append(f"below the average gain, {average:.4f}")
            scores = offer.gain, offer.split_information, offer.ratio
            found.append(Appraisal(Candidate(offer.column, offer.test, None), branches, *scores, "; ".join(notes)))
        return found

    def _offers(self, sample: Portion) -> Iterator[_Offer]:
        total = sample.leaf.weight or 0
        for column, feature in enumerate(self.problem.features):
            search = self._number_offer if feature.kind == "number" else self._category_offer
            if offer := search(column, sample.part, total):
                yield offer

    def _category_offer(self, column: int, part: Part, total: float) -> _Offer | None:
        cells, labels = self.problem.columns[column], self.problem.labels
        table: defaultdict[Any, defaultdict[int, float]] = defaultdict(lambda: defaultdict(float))
        for row, weight in part:
            table[cells[row]][labels[row]] += weight
        table.pop(None, None)
        branches = [fsum(counts.values()) for counts in table.values()]
        test = self._tests[column]
        if test is None or sum(self.min_weight - weight < EPSILON for weight in branches) < 2:
            return None
        known: defaultdict[int, float] = defaultdict(float)
        for counts in table.values():
            for label, weight in counts.items():
                known[label] += weight
        saved = _information(known.values()) - fsum(_information(counts.values()) for counts in table.values())
        return _Offer(column, test, _gain(saved, fsum(branches), total), _split_information(branches, total))

    def _number_offer(self, column: int, part: Part, total: float) -> _Offer | None:
        cells, labels = self.problem.columns[column], self.problem.labels
        rows = sorted([pair for pair in part if cells[pair[0]] is not None], key=lambda pair: cells[pair[0]])
        totals = class_weights(self.problem, rows)
        known = fsum(totals.values())
        least = 0.1 * known / len(self.problem.classes)
        least = self.min_weight if least - self.min_weight < EPSILON else min(least, MOST_SIDE_WEIGHT)
        if not rows or 2 * least - len(rows) > EPSILON:
            return None
        last = cells[rows[0][0]]
        gap = MIN_GAP if max(-last, cells[rows[-1][0]]) < 2**53 else 0  # Past that, adding it would only round.
        left, terms = dict.fromkeys(totals, 0.0), {label: _term(weight) for label, weight in totals.items()}
        inside = fsum(terms.values())
        whole, changed = _term(known) - inside, set[int]()
        size, cuts, best, found = 0.0, 0, 0.0, None
        for row, weight in rows:
            value = cells[row]
            if last + gap < value and least - size < EPSILON and least - (known - size) < EPSILON:
                cuts += 1
                while changed:
                    label = changed.pop()
                    term = _term(left[label]) + _term(totals[label] - left[label])
                    inside += term - terms[label]
                    terms[label] = term
                gain = _gain(whole - _term(size) - _term(known - size) + inside, known, total)
                if gain - best > EPSILON:
                    best, found = gain, (last, value, size)
            last = value
            size += weight
            left[labels[row]] += weight
            changed.add(labels[row])
        # Naming one cut of many takes bits too: the minimum description length correction.
        if found is None or (best := best - log2(cuts) / total) < EPSILON:
            return None
        low, high, size = found
        test = Threshold(self.problem.features[column].name, self._seen_value(column, low, high))
        return _Offer(column, test, best, _split_information([size, known - size], total), cuts)

    def _seen_value(self, column: int, low: float, high: float) -> float:
        """Move a cut down to the nearest value that occurs anywhere in the training data."""
        values, cut = self._values(column), midpoint(low, high)
        limit = cut + EPSILON if isinstance(cut, float) else cut
        return exact_threshold(values[min(bisect_right(values, limit), bisect_left(values, high)) - 1])
