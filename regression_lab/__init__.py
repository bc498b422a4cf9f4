"""The `regression-lab` command. It imports `helpers` and `labcheck`, which never import it.

cli.py         the argument parser and the subcommands
errors.py      the exception for invalid user input
grading.py     the grading pipeline: collect -> run -> select -> total -> report
gradescope.py  grades one submission inside a Gradescope container
publishing.py  validates the labs, and regenerates the starter notebooks
limits.py      size limits and timeouts
names.py       normalises and compares student names
collect/       finds and parses submissions, and identifies their students
run/           executes a notebook in a sandboxed worker process
marking/       autograded scores, manual marks and totals
report/        the output files
platforms/     one module for each learning platform
course/        the starter notebooks, the handout, the site and the Gradescope zips
"""
