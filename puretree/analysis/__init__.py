"""Rules, explanations and proofs. A tree cuts the space of rows into boxes, so claims about it can be decided."""
