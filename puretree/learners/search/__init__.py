"""The machinery under the learners: the table, targets, samples, candidates and the tuned searches."""
