"""Benchmarks, run with `python -m tests.benchmarks`. They are not tests, and nothing asserts a time."""
