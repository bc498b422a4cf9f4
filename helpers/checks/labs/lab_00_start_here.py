"""Lab 00: one small exercise that introduces the checks."""

from numpy.random import Generator

from helpers.checks import cases
from helpers.checks.exercise import Case, Exercise, Mistake

EDGE_CASE_DISTANCE_BY_SIZE = {5: 0.0, 6: 0.5}


def generate_distance_case(rng: Generator, n: int) -> Case:
    """Return a distance in kilometres, which is below 1 if `n` is 5 or 6."""
    random_distance = cases.number(rng, n, n, n + 3)
    return (EDGE_CASE_DISTANCE_BY_SIZE.get(n, random_distance),)


EXERCISES = [
    Exercise(
        signature="taxi_fare(km)",
        solution=lambda km: 3 + 2 * km,
        case=generate_distance_case,
        mistakes=[
            Mistake(
                "no starting fee",
                "You charged for the distance, but left out the starting fee.",
                lambda km: 2 * km,
            ),
            Mistake(
                "fee and rate swapped",
                "The starting fee and the price per kilometre have changed places.",
                lambda km: 2 + 3 * km,
            ),
            Mistake(
                "fee charged per kilometre",
                "You charged the starting fee for every kilometre. It is paid once.",
                lambda km: 5 * km,
            ),
        ],
        hints=[
            "What does a ride of 0 km cost? Your function should give that too.",
            "The fare has two parts. Add the part paid once to the part that grows with `km`.",
        ],
    )
]
