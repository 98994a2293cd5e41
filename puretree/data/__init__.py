"""Tables: `Dataset`, readers, summaries, folds, bundled examples and the `Learner` protocol."""
