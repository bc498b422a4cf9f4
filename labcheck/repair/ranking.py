"""Order the unlikely single mutations and the pairs, which run after the likely single mutations.

Each generator is one queue, in ascending order of priority, and the search merges the queues.
A priority is on the scale of a mutation's cost: the lowest runs first.
"""

import heapq
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import combinations, product
from operator import attrgetter, itemgetter
from typing import NamedTuple

from labcheck.repair.generation import generate_block_mutations, generate_mutations
from labcheck.repair.program import Mutation, Program, apply_mutation_pair
from labcheck.repair.progress import ProgressEstimator
from labcheck.repair.runner import Failure
from labcheck.repair.scope import MutationContext

UNLIKELY_SINGLE_BONUS = 2.6  # interleaves the unlikely single mutations with the likely pairs

# A similar pair repairs the same fault twice, as in code that the student duplicated.
SIMILAR_PAIR_COST_FACTOR = 0.5
SIMILAR_PAIR_BONUS = 1
GROUP_SIZE_DIVISOR = 15  # a large group of similar mutations has many pairs, each less likely
REPEATED_BLOCK_MUTATION_BONUS = 1.3

UNRELATED_PAIR_PENALTY = 0.3
# The number of lowest-cost mutations from which all unrelated pairs are formed.
MAX_UNRELATED_MUTATIONS = 300

# A follow-up queue holds the pairs whose first mutation made progress.
# The penalty applies if a cheaper mutation, or the unmutated answer, had an identical failure.
REPEATED_FAILURE_PENALTY = 1.5
# Each follow-up queue is offset by `rank / RANK_DIVISOR`, so the best queue runs alone at first.
RANK_DIVISOR = 10
# An approximate lower bound. A follow-up queue generates no mutations until the search reaches the
# queue's priority plus this cost.
MIN_SECOND_MUTATION_COST = 1

TOKEN_PATTERN = re.compile(r"\w+|[^\w\s()]+")


class Candidate(NamedTuple):
    priority: float
    program: Program
    mutations: tuple[Mutation, ...]


class FailedMutation(NamedTuple):
    mutation: Mutation
    failure: Failure


class _PairGroup(NamedTuple):
    priority: float
    pairs: Iterable[tuple[Mutation, Mutation]]


def merge_queues(queues: Iterable[Iterator[Candidate]]) -> Iterator[Candidate]:
    return heapq.merge(*queues, key=attrgetter("priority"))


def rank_unlikely_mutations(program: Program, mutations: Iterable[Mutation]) -> Iterator[Candidate]:
    for mutation in mutations:
        priority = mutation.cost - UNLIKELY_SINGLE_BONUS
        yield Candidate(priority, mutation.apply_to(program), (mutation,))


def rank_pairs(program: Program, mutations: Sequence[Mutation]) -> Iterator[Candidate]:
    """Yield the pairs of `mutations` that do not overlap, with similar mutations first."""
    groups = [*_group_similar_pairs(program, mutations), *_group_unrelated_pairs(mutations)]
    for priority, pairs in sorted(groups, key=attrgetter("priority")):
        for pair in pairs:
            if mutant := apply_mutation_pair(program, *pair):
                yield Candidate(priority, mutant, tuple(sorted(pair, key=attrgetter("start"))))


def _group_similar_pairs(program: Program, mutations: Sequence[Mutation]) -> Iterator[_PairGroup]:
    """Group the `mutations` of each category by equal cost, and also by equal changed tokens."""
    groups: defaultdict[Hashable, list[Mutation]] = defaultdict(list)
    for mutation in mutations:
        old_tokens = _count_tokens(program[mutation.start : mutation.stop])
        new_tokens = _count_tokens(mutation.lines)
        changed_tokens = frozenset(old_tokens - new_tokens), frozenset(new_tokens - old_tokens)
        groups[mutation.category, mutation.cost].append(mutation)
        groups[mutation.category, changed_tokens].append(mutation)
    for group in groups.values():
        size_penalty = len(group) / GROUP_SIZE_DIVISOR
        priority = group[0].cost * SIMILAR_PAIR_COST_FACTOR + size_penalty - SIMILAR_PAIR_BONUS
        yield _PairGroup(priority, combinations(group, 2))


def _count_tokens(lines: Program) -> Counter[str]:
    return Counter(token for line in lines for token in TOKEN_PATTERN.findall(line.code))


def _group_unrelated_pairs(mutations: Sequence[Mutation]) -> Iterator[_PairGroup]:
    """Pair each of `mutations` with every cheaper mutation, at a priority of twice its cost."""
    for index, mutation in enumerate(mutations[:MAX_UNRELATED_MUTATIONS]):
        priority = 2 * mutation.cost + UNRELATED_PAIR_PENALTY
        yield _PairGroup(priority, product(mutations[:index], [mutation]))


def rank_repeated_block_mutations(
    program: Program, context: MutationContext, mutations: Iterable[Mutation]
) -> Iterator[Candidate]:
    """Yield each multi-line mutation in `mutations` with a second of equal category and cost.

    Multi-line mutations usually overlap, so the second mutation is generated from the mutant that
    the first mutation makes of `program`.
    """
    for first_mutation in mutations:
        if first_mutation.stop - first_mutation.start <= 1:
            continue
        mutant = first_mutation.apply_to(program)
        priority = first_mutation.cost - REPEATED_BLOCK_MUTATION_BONUS
        for second_mutation in generate_block_mutations(mutant, context):
            if (second_mutation.category, second_mutation.cost) == (
                first_mutation.category,
                first_mutation.cost,
            ):
                yield Candidate(
                    priority, second_mutation.apply_to(mutant), (first_mutation, second_mutation)
                )


def create_follow_up_queues(
    program: Program,
    context: MutationContext,
    failed_mutations: Iterable[FailedMutation],
    estimator: ProgressEstimator,
) -> list[Iterator[Candidate]]:
    """Return a queue for each of `failed_mutations` that `estimator` rates as progress.

    Each queue pairs its failed mutation of `program` with every possible second mutation.
    """
    # Failures are compared by their repr, because a result may be a list or contain NaN.
    seen_failure_reprs = {repr(estimator.baseline)}
    prioritised_mutations: list[tuple[float, Mutation]] = []
    for mutation, failure in failed_mutations:
        if bonus := estimator.compute_bonus(failure):
            priority = mutation.cost - bonus
            if repr(failure) in seen_failure_reprs:
                priority += REPEATED_FAILURE_PENALTY
            prioritised_mutations.append((priority, mutation))
        seen_failure_reprs.add(repr(failure))
    return [
        _rank_follow_ups(program, context, mutation, priority + rank / RANK_DIVISOR)
        for rank, (priority, mutation) in enumerate(
            sorted(prioritised_mutations, key=itemgetter(0))
        )
    ]


def _rank_follow_ups(
    program: Program, context: MutationContext, first_mutation: Mutation, priority: float
) -> Iterator[Candidate]:
    # `heapq.merge` reads one item from every queue at once. This placeholder, which the search
    # skips as a duplicate of the answer, defers `generate_mutations` until the second read.
    yield Candidate(priority + MIN_SECOND_MUTATION_COST, program, ())
    mutant = first_mutation.apply_to(program)
    for second_mutation in generate_mutations(mutant, context):
        yield Candidate(
            priority + second_mutation.cost,
            second_mutation.apply_to(mutant),
            (first_mutation, second_mutation),
        )
