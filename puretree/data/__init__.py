"""Tables: `Dataset`, frames, folds and summaries."""
