"""A tree as code. `lowering` does the thinking once, and each language's file only spells the result."""
