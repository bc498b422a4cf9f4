"""Run mutants, the most likely first, until one passes every case or the timeout expires."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from types import FunctionType

import numpy as np

from labcheck.introspection import (
    collect_code_features,
    find_referenced_globals,
    get_student_function,
    select_student_functions,
)
from labcheck.models import Course, Exercise, Fault, Namespace
from labcheck.monitoring import StepMonitor
from labcheck.repair import ranking
from labcheck.repair.environment import MutantEnvironment, build_environment
from labcheck.repair.generation import generate_mutations
from labcheck.repair.profiling import profile_answer
from labcheck.repair.program import Mutation, format_program
from labcheck.repair.progress import ProgressEstimator
from labcheck.repair.purity import PurityChecker
from labcheck.repair.ranking import Candidate, FailedMutation
from labcheck.repair.runner import Failure, MutantRunner, generate_solved_cases
from labcheck.repair.scope import MutationContext

MAX_PROGRAM_LINES = 80
# A single mutation above this cost is interleaved with the pairs instead of preceding them.
MAX_LIKELY_COST = 3.05
# A pair above this total cost rewrites the answer instead of locating a fault, and is skipped.
MAX_PAIR_COST = 5.5


def find_faults(
    exercise: Exercise,
    exercises: Sequence[Exercise],
    namespace: Namespace,
    course: Course,
    max_mutation_count: int,
    is_expired: Callable[[], bool],
) -> tuple[Fault, ...]:
    """Return a fault for each mutation of the most likely repair, or () if no repair is found.

    The answer to `exercise` is in `namespace`, where the lab's other `exercises` must have right
    answers. `max_mutation_count` is 1 or 2. The search ends as soon as `is_expired()` is true.
    """
    answer = namespace.get(exercise.name)
    if not get_student_function(answer, namespace):
        return ()
    dependencies = {exercise.name: answer} | find_referenced_globals(answer, namespace)
    student_functions = select_student_functions(dependencies.values(), namespace)
    max_mutation_count = _limit_mutation_count(student_functions, max_mutation_count)
    purity_checker = PurityChecker(namespace, course)
    try:
        if max_mutation_count == 0 or not all(
            map(purity_checker.is_pure_function, student_functions)
        ):
            return ()
        environment = build_environment(exercise, exercises, dependencies, namespace, course)
        repair = _find_repair(exercise, environment, course, max_mutation_count, is_expired)
    except RecursionError:  # an expression is nested too deeply, or a global list contains itself
        return ()
    return tuple(Fault(mutation.category, mutation.source_line) for mutation in repair)


def _limit_mutation_count(functions: list[FunctionType], max_mutation_count: int) -> int:
    """Return `max_mutation_count`, reduced if the answer, `functions[0]`, uses no variable."""
    features = collect_code_features(functions)
    if not features.isdisjoint(functions[0].__code__.co_varnames):
        return max_mutation_count
    # An answer that uses no local variable is unattempted, unless it misspells a parameter name.
    return min(max_mutation_count, 1) if "Name" in features else 0


def _find_repair(
    exercise: Exercise,
    environment: MutantEnvironment,
    course: Course,
    max_mutation_count: int,
    is_expired: Callable[[], bool],
) -> tuple[Mutation, ...]:
    if len(environment.program) > MAX_PROGRAM_LINES:
        return ()
    with StepMonitor() as monitor, np.errstate(all="ignore"):
        runner = MutantRunner(exercise, environment, monitor, generate_solved_cases(exercise))
        runner, context = calibrate_runner(runner, course)
        baseline = runner.run_mutant(format_program(environment.program))
        if baseline is None:
            return ()
        runner, baseline = runner.prioritise_case(baseline)
        return _RepairSearch(runner, context, baseline, max_mutation_count).find_repair(is_expired)


def calibrate_runner(runner: MutantRunner, course: Course) -> tuple[MutantRunner, MutationContext]:
    """Return `runner` with a step limit that suits the answer, and the context for mutations."""
    profile = profile_answer(runner)
    environment = runner.environment
    context = MutationContext(
        signature=runner.exercise.signature,
        earlier_signatures=tuple(exercise.signature for exercise in environment.earlier_exercises),
        function_names=environment.function_names,
        data_names=tuple(environment.data),
        course_package=course.package_name,
        result_type=course.result_type,
        variable_roles=profile.variable_roles,
    )
    return replace(runner, max_steps=profile.max_steps), context


class _RepairSearch:
    """The state of one search for a repair. `baseline` is the failure of the unmutated answer."""

    def __init__(
        self,
        runner: MutantRunner,
        context: MutationContext,
        baseline: Failure,
        max_mutation_count: int,
    ) -> None:
        self._runner = runner
        self._context = context
        self._baseline = baseline
        self._max_mutation_count = max_mutation_count
        self._program = runner.environment.program
        self._failed_mutations: list[FailedMutation] = []  # the single mutations that have run

    def find_repair(self, is_expired: Callable[[], bool]) -> tuple[Mutation, ...]:
        """Return the mutations of the first candidate that passes every case, if any does."""
        tried_sources = {format_program(self._program)}
        for _, mutant, mutations in self._generate_candidates():
            if is_expired():
                break
            is_pair = len(mutations) > 1
            if is_pair and sum(mutation.cost for mutation in mutations) > MAX_PAIR_COST:
                continue
            source = format_program(mutant)
            if source in tried_sources:
                continue
            tried_sources.add(source)
            failure = self._runner.run_mutant(source)
            if failure is None:
                return mutations
            if not is_pair:
                self._failed_mutations.append(FailedMutation(mutations[0], failure))
        return ()

    def _generate_candidates(self) -> Iterator[Candidate]:
        """Yield the likely single mutations, then the unlikely single mutations and the pairs.

        The failures of the likely single mutations determine the order of the pairs.
        """
        mutations = generate_mutations(self._program, self._context)
        for mutation in mutations:
            if mutation.cost <= MAX_LIKELY_COST:
                yield Candidate(mutation.cost, mutation.apply_to(self._program), (mutation,))

        unlikely_mutations = [mutation for mutation in mutations if mutation.cost > MAX_LIKELY_COST]
        queues = [ranking.rank_unlikely_mutations(self._program, unlikely_mutations)]
        if self._max_mutation_count > 1:
            queues += self._create_pair_queues()
        yield from ranking.merge_queues(queues)

    def _create_pair_queues(self) -> list[Iterator[Candidate]]:
        program, context = self._program, self._context
        mutations = [failed_mutation.mutation for failed_mutation in self._failed_mutations]
        failing_case = self._runner.cases[self._baseline.case_index]
        estimator = ProgressEstimator.from_failure(
            self._runner.exercise, self._baseline, failing_case
        )
        return [
            ranking.rank_pairs(program, mutations),
            ranking.rank_repeated_block_mutations(program, context, mutations),
            *ranking.create_follow_up_queues(program, context, self._failed_mutations, estimator),
        ]
