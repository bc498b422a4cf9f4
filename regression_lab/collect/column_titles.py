"""Decide whether the title of a gradebook column names a lab."""

import re

from helpers.checks.labs import LAB_NAMES
from regression_lab.names import normalise_name, split_words

# Matches a title such as "Lab 1", "lab01: least squares" or "Week 2 - Regression Lab #1".
_NUMBERED_TITLE_PATTERN = re.compile(
    r"(?:week ?\d+\W+)?(?:regression\W+)?lab(?:oratory)?[\s#_-]*(?P<number>\d+)(?P<suffix>.*)",
    re.IGNORECASE,
)
_SUBTITLE_SEPARATOR_PATTERN = re.compile(r"\s*[-:.(\u2013\u2014]")
_GENERIC_WORDS = frozenset({"lab", "notebook", "regression", "submission"})
# A subtitle with one of these words names another assessment that accompanies the lab.
_OTHER_ASSESSMENT_PATTERN = re.compile(
    r"\b(?:attendance|bonus|discussion|draft|essay|exam|extra|makeup|make up|part|participation"
    r"|peer|post|postlab|practice|pre|prelab|prep|preparation|presentation|quiz|reading|reflection"
    r"|report|resit|resubmission|retake|review|survey|test|\d+)\b"
)


def is_lab_title(title: str, lab_name: str) -> bool:
    """Return whether `title` names `lab_name` by its number or its topic, and nothing else."""
    lab_number, _, topic = lab_name.partition("_")
    if normalise_name(title).removeprefix("lab") in map(normalise_name, (lab_name, topic)):
        return True
    match = _NUMBERED_TITLE_PATTERN.fullmatch(title.strip())
    if not match or match["number"].lstrip("0") != lab_number.lstrip("0"):
        return False
    return _is_lab_subtitle(match["suffix"], topic)


def _is_lab_subtitle(suffix: str, topic: str) -> bool:
    """Return whether `suffix`, which follows the lab number, can describe the lab on `topic`."""
    allowed_words = _GENERIC_WORDS.union(split_words(topic))
    other_words = [word for word in split_words(suffix) if word not in allowed_words]
    if not other_words:
        return not suffix[:1].isalpha()  # "Lab 1a" is one part of a lab
    other_topics = {lab_name.partition("_")[2] for lab_name in LAB_NAMES} - {topic}
    return (
        bool(_SUBTITLE_SEPARATOR_PATTERN.match(suffix))
        and not _OTHER_ASSESSMENT_PATTERN.search(" ".join(other_words))
        and not any(normalise_name(name) in normalise_name(suffix) for name in other_topics)
    )
