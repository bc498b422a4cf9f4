"""Benchmarks of each feature against comparable tools.

`make bench` runs the default sections, and `make bench ONLY=grading` runs one. Add `--quick`, as in
`ONLY="--quick grading"`, to verify at a tiny size that a section runs. Each section is a module
with a `run_benchmark(quick)` that prints Markdown tables.
"""
