"""A model as code. `lowering` does the thinking once, and each language only spells the result."""
