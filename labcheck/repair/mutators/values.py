"""Mutators of names, constants, attributes, subscripts, containers and comprehensions."""

import ast
from difflib import get_close_matches
from itertools import combinations

from labcheck.models import FaultCategory
from labcheck.repair.mutators.sites import ExpressionSite, Replacement, Replacements

type Site = ExpressionSite[ast.expr]
type NameSite = ExpressionSite[ast.Name]
type ConstantSite = ExpressionSite[ast.Constant]
type AttributeSite = ExpressionSite[ast.Attribute]
type SubscriptSite = ExpressionSite[ast.Subscript]
type SequenceSite = ExpressionSite[ast.Tuple | ast.List]

AGGREGATION_ATTRIBUTES = ("sum", "mean", "median", "std", "var", "min", "max", "size", "cumsum")
OTHER_ATTRIBUTE_GROUPS = (
    ("sqrt", "square", "abs"),
    ("any", "all"),
    ("append", "extend"),
    ("zeros", "ones"),
    ("isnan", "isfinite"),
    ("logical_and", "logical_or"),
    ("dot", "multiply", "subtract"),
)
NAN_CODE = "_np.nan"
MIN_NAN_SIMILARITY = 0.5  # the `difflib` ratio at which a name counts as a misspelling of NaN
# The number of leading variables from which `call_function_name` selects arguments.
ARGUMENT_CANDIDATE_COUNT = 3
# The number of trailing variables from which `initialise_list_with_pair` selects elements.
PAIR_CANDIDATE_COUNT = 6


# Any expression


def substitute_variable(site: Site) -> Replacements:
    """Replace the expression at `site` with each variable, and with each `len(parameter)`."""
    category = _classify_substitution(site.node)
    for code in (*site.scope.variables, *site.scope.lengths):
        yield Replacement(category, code)


def substitute_mean(site: Site) -> Replacements:
    """Replace the expression at `site` with the mean of each sequence variable."""
    category = _classify_substitution(site.node)
    for name in site.scope.sequences:
        yield Replacement(category, f"_mean({name})")


def substitute_subexpression(site: Site) -> Replacements:
    """Replace the expression at `site` with each short expression of the same function."""
    category = _classify_substitution(site.node)
    for code in site.scope.subexpressions:
        yield Replacement(category, code)


def _classify_substitution(node: ast.expr) -> FaultCategory:
    # A string in place of a variable is usually a name in quotes.
    if isinstance(node, ast.Constant) and not isinstance(node.value, str):
        return FaultCategory.CONSTANT
    return FaultCategory.WRONG_NAME


def replace_exponent(site: Site) -> Replacements:
    """Replace the exponent at `site` with 2, 0.5 or -1.

    No other exponent is tried, because the step limit cannot interrupt the computation of a large
    power.
    """
    for exponent in ("2", "0.5", "-1"):
        yield Replacement(FaultCategory.POWER, exponent)


def replace_module(site: Site) -> Replacements:
    """Replace the module name at `site` with `np`, or with `math` in a pure Python exercise."""
    yield Replacement(FaultCategory.WRONG_NAME, "_np")


# Names


def replace_target(site: NameSite) -> Replacements:
    """Replace `a = ...` at `site` with `b = ...`."""
    for name in site.scope.variables:
        yield Replacement(FaultCategory.WRONG_NAME, name)


def correct_nan_spelling(site: NameSite) -> Replacements:
    """Replace `nan` at `site` with `np.nan`."""
    if get_close_matches(site.node.id, [NAN_CODE], cutoff=MIN_NAN_SIMILARITY):
        yield Replacement(FaultCategory.WRONG_NAME, NAN_CODE)


def replace_index_with_element(site: NameSite) -> Replacements:
    """Replace `i` at `site` with `sequence[i]`."""
    if site.node.id in site.scope.indexes:
        for sequence_name in site.scope.sequences:
            yield Replacement(FaultCategory.INDEX, f"{sequence_name}[{site.node.id}]")


def reuse_subscript(site: NameSite) -> Replacements:
    """Replace `y` at `site` with `y[i]`, if the function contains `x[i]`."""
    if site.node.id in site.scope.sequences:
        for code in site.scope.subexpressions:
            if "[" in code:
                subscript = code[code.index("[") : -1]  # -1 excludes the closing parenthesis
                yield Replacement(FaultCategory.INDEX, site.node.id + subscript)


def call_function_name(site: NameSite) -> Replacements:
    """Replace `f` at `site` with `f(a)` or `f(a, b)`."""
    if site.node.id in site.scope.context.function_names:
        candidate_names = site.scope.variables[:ARGUMENT_CANDIDATE_COUNT]
        for arguments in [*combinations(candidate_names, 1), *combinations(candidate_names, 2)]:
            call_code = f"{site.node.id}({', '.join(arguments)})"
            yield Replacement(FaultCategory.FUNCTION_CALL, call_code)


# Constants


def invert_boolean(site: ConstantSite) -> Replacements:
    """Replace the boolean constant at `site` with its negation."""
    yield Replacement(FaultCategory.CONDITION, str(not site.node.value))


def replace_number(site: ConstantSite) -> Replacements:
    """Replace `n` at `site` with `n + 1`, `n - 1`, `0`, `1` or `2`."""
    if isinstance(value := site.node.value, int | float):
        for number in {value + 1, value - 1, 0, 1, 2}:
            yield Replacement(FaultCategory.CONSTANT, repr(number))


def negate_number(site: ConstantSite) -> Replacements:
    """Replace `n` at `site` with `-n`."""
    if isinstance(value := site.node.value, int | float):
        yield Replacement(FaultCategory.SIGN, repr(-value))


def substitute_nan(site: ConstantSite) -> Replacements:
    """Replace the constant at `site` with `np.nan`."""
    yield Replacement(FaultCategory.CONSTANT, NAN_CODE)


# Attributes


def replace_attribute(site: AttributeSite) -> Replacements:
    """Replace the attribute at `site` with each attribute of its group, or correct its spelling.

    For example, `a.sum` becomes `a.mean`, and `a.meen` becomes `a.mean`.
    """
    owner, attribute = site.get_operand(site.node.value), site.node.attr
    result_fields = site.scope.context.result_type.fields
    for group in (AGGREGATION_ATTRIBUTES, result_fields, *OTHER_ATTRIBUTE_GROUPS):
        alternatives = group if attribute in group else get_close_matches(attribute, group, n=1)
        for alternative in alternatives:
            if {attribute, alternative} == {"sum", "mean"}:
                yield Replacement(FaultCategory.AGGREGATION, f"{owner}.{alternative}")
            else:
                yield Replacement(FaultCategory.WRONG_NAME, f"{owner}.{alternative}")


def remove_attribute(site: AttributeSite) -> Replacements:
    """Replace `a.b` at `site` with `a`."""
    yield Replacement(FaultCategory.EXTRA_TERM, site.get_operand(site.node.value))


def call_attribute(site: AttributeSite) -> Replacements:
    """Replace `a.f` at `site` with `a.f(sequence)`."""
    owner = site.get_operand(site.node.value)
    for sequence_name in site.scope.sequences:
        yield Replacement(FaultCategory.FUNCTION_CALL, f"{owner}.{site.node.attr}({sequence_name})")


# Subscripts


def remove_subscript(site: SubscriptSite) -> Replacements:
    """Replace `a[i]` at `site` with `a`."""
    yield Replacement(FaultCategory.INDEX, site.get_code(site.node.value))


def replace_subscript_with_aggregate(site: SubscriptSite) -> Replacements:
    """Replace `a[i]` at `site` with `min(a)`, `max(a)`, `mean(a)` or `len(a)`."""
    for function_name in ("_min", "_max", "_mean", "_len"):
        yield Replacement(FaultCategory.INDEX, f"{function_name}({site.get_code(site.node.value)})")


def copy_slice(site: SubscriptSite) -> Replacements:
    """Replace `a[:]` at `site` with `a[:].copy()`, because a slice of an array is a view."""
    if isinstance(site.node.slice, ast.Slice):
        yield Replacement(FaultCategory.MISSING_COPY, f"_copy({site.code})")


# Tuples, lists and comprehensions


def reverse_elements(site: SequenceSite) -> Replacements:
    """Replace `a, b` at `site` with `b, a`."""
    if not _contains_slice(site.node):
        elements_code = ", ".join(site.get_code(element) for element in reversed(site.node.elts))
        code = f"[{elements_code}]" if isinstance(site.node, ast.List) else f"{elements_code},"
        yield Replacement(FaultCategory.OPERAND_ORDER, code)


def keep_one_element(site: SequenceSite) -> Replacements:
    """Replace `a, b` at `site` with `a` or `b`."""
    if not _contains_slice(site.node):
        for element in site.node.elts:
            yield Replacement(FaultCategory.EXTRA_TERM, site.get_code(element))


def _contains_slice(node: ast.Tuple | ast.List) -> bool:
    return any(isinstance(element, ast.Slice) for element in node.elts)


def clear_list(site: ExpressionSite[ast.List]) -> Replacements:
    """Replace `[a]` at `site` with `[]`."""
    yield Replacement(FaultCategory.INITIAL_VALUE, "[]")


def initialise_list_with_pair(site: ExpressionSite[ast.List]) -> Replacements:
    """Replace `[]` at `site` with `[(a, b)]` or `[(0, 0)]`."""
    if not site.node.elts:
        candidate_names = site.scope.variables[-PAIR_CANDIDATE_COUNT:]
        for first_element, second_element in [*combinations(candidate_names, 2), ("0", "0")]:
            yield Replacement(FaultCategory.INITIAL_VALUE, f"[({first_element}, {second_element})]")


def move_repetition_out_of_list(site: ExpressionSite[ast.List]) -> Replacements:
    """Replace `[a * n]` at `site` with `[a] * n`."""
    match site.node.elts:
        case [ast.BinOp(left=element, right=repetition_count)]:
            code = f"[{site.get_code(element)}] * {site.get_operand(repetition_count)}"
            yield Replacement(FaultCategory.PARENTHESES, code)


def flatten_comprehension(site: ExpressionSite[ast.ListComp | ast.GeneratorExp]) -> Replacements:
    """Merge the `for` clauses of the comprehension at `site` with `zip`, and remove its filters.

    For example, `[e for a in x for b in y if c]` becomes `[e for a, b in zip(x, y)]`.
    """
    generators = site.node.generators
    targets_code = ", ".join(site.get_operand(generator.target) for generator in generators)
    iterable_code = ", ".join(site.get_operand(generator.iter) for generator in generators)
    if len(generators) > 1:
        iterable_code = f"zip({iterable_code})"
    code = f"[{site.get_code(site.node.elt)} for {targets_code} in {iterable_code}]"
    yield Replacement(FaultCategory.LOOP_ITERABLE, code)
