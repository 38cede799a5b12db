"""Simulated signals whose truth is known, for the demo, examples, tests and benchmarks."""
