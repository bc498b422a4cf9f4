"""The course's exercises, and the `Lab` object through which a notebook checks them.

lab.py       `Lab`                              exercise.py       the types that a lab's author uses
labs/        the exercises of each lab          cases.py          generators of test data
course.py    the configuration of `labcheck`    plot_mistakes.py  the mistakes in a fitted-line plot
"""

from helpers.checks.lab import Lab

__all__ = ["Lab"]
