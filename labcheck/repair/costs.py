"""Adjust the base cost of an expression mutation to the line that contains the expression.

Several mutations often make an answer pass. The penalties make a mutation that only compensates for
a fault on another line cost more than the mutation that repairs the fault.
"""

import ast
import re
from dataclasses import dataclass
from typing import Self

from labcheck.repair.mutators.sites import ExpressionSite, LineSite, Replacement, get_callee_name
from labcheck.repair.mutators.table import Mutator, Wrapper
from labcheck.repair.program import contains_name

# A missing operation more likely belongs to the definition of a variable than to its use.
VARIABLE_USE_PENALTY = 0.3
# Subtracted from the cost if the expression is the entire value of an assignment or a `return`.
ENTIRE_VALUE_BONUS = 0.1
# A changed argument can compensate for a fault inside the student's function that receives it.
HELPER_ARGUMENT_PENALTY = 1.2
# Added to the cost if the mutation leaves a variable or a function unused.
LAST_USE_PENALTY = 1.0
# The fraction of the cost that is subtracted if the mutation reads a previously unused name.
UNUSED_NAME_DISCOUNT = 0.35
# Added to the cost if the name of the assigned variable would no longer describe its value.
MISLEADING_NAME_PENALTY = 1.4
# A mutation of an iterable above this cost would move the loop body's work into the loop header.
MAX_ITERABLE_MUTATION_COST = 2

SUM_NAME_PREFIXES = ("ss", "sum", "tot")
NON_SUM_OPERATIONS = ("mean", "/ _len", "** 0.5")


@dataclass(frozen=True)
class CostModel:
    """The properties of one expression that affect the cost of its mutations."""

    site: ExpressionSite[ast.expr]
    wrapper_adjustment: float
    argument_penalty: float
    single_use_names: tuple[str, ...]  # the names in the expression that may have no other use
    # True if the expression is in the header of a `for` loop that is not over a `range`.
    is_in_iterable: bool
    # A replacement that starts with one of these prefixes scales a shared value, and is discarded.
    scaling_prefixes: tuple[str, ...]
    target_is_sum: bool  # the assigned variable's name starts with one of `SUM_NAME_PREFIXES`
    target_is_result: bool  # the assigned variable's name matches `ResultType.variable_pattern`

    @classmethod
    def from_site(cls, site: ExpressionSite[ast.expr], line: LineSite[ast.stmt]) -> Self:
        scope, code = site.scope, site.code
        target_name = _get_target_name(line.node)
        # Scaling a variable with several readers can only compensate for faults in the readers.
        is_shared_value = site.parent is line.node and target_name in scope.read_repeatedly
        candidate_names = (*scope.read_once, *scope.mutable_functions)
        result_pattern = scope.context.result_type.variable_pattern
        return cls(
            site=site,
            wrapper_adjustment=_compute_wrapper_adjustment(site),
            argument_penalty=HELPER_ARGUMENT_PENALTY if _is_helper_argument(site) else 0.0,
            single_use_names=tuple(name for name in candidate_names if contains_name(code, name)),
            is_in_iterable=isinstance(line.node, ast.For) and "range" not in line.code,
            scaling_prefixes=(f"({code}) *", f"({code}) /") if is_shared_value else (),
            target_is_sum=target_name.lower().startswith(SUM_NAME_PREFIXES),
            target_is_result=bool(
                result_pattern and re.search(result_pattern, target_name.lower())
            ),
        )

    def compute_cost(self, mutator: Mutator[Replacement], new_code: str) -> float | None:
        """Return the cost of replacing the expression with `new_code`, or None to discard it."""
        if new_code.startswith(self.scaling_prefixes):
            return None
        cost = mutator.cost
        if isinstance(mutator, Wrapper):
            cost += self.wrapper_adjustment
        penalty = self.argument_penalty
        if any(not contains_name(new_code, name) for name in self.single_use_names):
            penalty += LAST_USE_PENALTY
        cost += penalty
        if self.is_in_iterable and cost > MAX_ITERABLE_MUTATION_COST:
            return None
        if any(contains_name(new_code, name) for name in self.site.scope.unused_names):
            cost -= UNUSED_NAME_DISCOUNT * cost
        if self._contradicts_target_name(new_code):
            cost += MISLEADING_NAME_PENALTY
        return cost

    def _contradicts_target_name(self, new_code: str) -> bool:
        """Return whether `new_code` turns a sum into a non-sum, or a result into one field."""
        if self.target_is_sum:
            code = self.site.code
            return any(
                new_code.count(operation) > code.count(operation)
                for operation in NON_SUM_OPERATIONS
            )
        return self.target_is_result and new_code.startswith(f"({self.site.code}).")


def _get_target_name(statement: ast.stmt) -> str:
    """Return the variable that `statement` assigns, or "" if it does not assign a plain name."""
    match statement:
        case ast.Assign(targets=[ast.Name(id=name), *_]):
            return name
    return ""


def _compute_wrapper_adjustment(site: ExpressionSite[ast.expr]) -> float:
    if site.code in site.scope.assigned_once:
        return VARIABLE_USE_PENALTY
    if isinstance(site.parent, ast.Assign | ast.Return):
        return -ENTIRE_VALUE_BONUS
    return 0.0


def _is_helper_argument(site: ExpressionSite[ast.expr]) -> bool:
    is_argument = isinstance(site.parent, ast.Call) and site.node is not site.parent.func
    return is_argument and get_callee_name(site.parent) in site.scope.mutable_functions
