"""The order of the written answers in a question sheet."""

from itertools import groupby

from regression_lab.report.similarity import rank_by_similarity


def test_similar_answers_are_adjacent():
    answer_bodies = [
        "it grows 1.17 cm per day",
        "I do not know",
        "the slope is steep and the line rises",
    ]
    prefixes = ["Ah,", "Hm", "so", "Well", "yes"]
    answer_texts = [f"{prefix} {body}" for prefix in prefixes for body in answer_bodies]
    ordered_texts = sorted(answer_texts, key=rank_by_similarity(answer_texts).get)
    groups = groupby(ordered_texts, key=lambda answer_text: answer_text.partition(" ")[2])
    assert [len(list(group)) for _, group in groups] == [5, 5, 5]
