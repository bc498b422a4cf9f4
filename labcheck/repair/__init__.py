"""Fault localisation: search for one or two mutations that make an answer pass every case.

search       the entry point, and the loop that runs candidates until one passes
purity       whether the answer is safe to mutate and run repeatedly
program      the student's functions as a tuple of lines; `Mutation`
scope        the names and expressions that a mutation of one function may use
mutators/    one function for each mutation; `mutators.table` lists them with their costs
generation   applies the table to a program
costs        adjusts the cost of an expression mutation to its context
ranking      the order of unlikely mutations and of pairs of mutations
progress     whether a mutant that fails is closer to passing than the answer
environment  the isolated globals of a mutant
runner       runs one mutant on the cases, within limits
profiling    records the role of each variable in a run of the unmutated answer
"""

from labcheck.repair.search import find_faults

__all__ = ["find_faults"]
