"""Timings beside peers, and trials of the defaults. Run `python -m benchmarks`."""
