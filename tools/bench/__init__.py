"""Benchmarks. They are not tests: they print figures, and say whether each target is met."""
