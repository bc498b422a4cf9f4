"""Order written answers so that similar ones are adjacent, which helps consistent marking.

Each answer is a hashed bag-of-words vector. The vectors are partitioned recursively along their
first principal component.
"""

import zlib
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from regression_lab.names import split_words

HASH_BUCKET_COUNT = 512
UNIQUE_WORD_WEIGHT = 0.1  # a word that occurs in only one answer is no evidence of similarity
POWER_ITERATION_COUNT = 8
MIN_PARTITION_SIZE = 3
MIN_VECTOR_NORM = 1e-9  # prevents division by zero when a vector is normalised
MIN_PROJECTION_SCALE = 1e-30  # prevents division by zero when the projections are rescaled

type _WordSet = tuple[str, ...]  # the distinct words of one answer, in sorted order


def rank_by_similarity(texts: Sequence[str]) -> dict[str, int]:
    """Return a sort key for each of `texts`. Texts with the same set of words have the same key."""
    word_sets_by_text = {text: tuple(sorted(set(split_words(text)))) for text in texts}
    word_sets = sorted(set(word_sets_by_text.values()))
    ordered_indices = _order_vectors(_vectorise_word_sets(word_sets))
    ranks_by_word_set = {word_sets[index]: rank for rank, index in enumerate(ordered_indices)}
    return {text: ranks_by_word_set[word_set] for text, word_set in word_sets_by_text.items()}


def _vectorise_word_sets(word_sets: Sequence[_WordSet]) -> NDArray[np.float64]:
    """Return a matrix with one unit-length row for each of `word_sets`."""
    document_counts = Counter(word for word_set in word_sets for word in word_set)
    vectors = np.zeros((len(word_sets), HASH_BUCKET_COUNT))
    for vector, word_set in zip(vectors, word_sets, strict=True):
        for word in word_set:
            bucket_index = zlib.crc32(word.encode()) % HASH_BUCKET_COUNT
            vector[bucket_index] += 1 if document_counts[word] > 1 else UNIQUE_WORD_WEIGHT
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(MIN_VECTOR_NORM)


def _order_vectors(vectors: NDArray[np.float64]) -> Iterator[int]:
    """Yield the row indices of `vectors`, in depth-first order of the partition tree."""
    stack = [np.arange(len(vectors))]
    while stack:
        indices = stack.pop()
        if len(indices) >= MIN_PARTITION_SIZE:
            is_positive = _project_on_principal_component(vectors[indices]) > 0
            if is_positive.any() and not is_positive.all():
                stack += [indices[is_positive], indices[~is_positive]]
                continue
        yield from indices.tolist()


def _project_on_principal_component(vectors: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return the unnormalised coordinates of `vectors` on their first principal component."""
    centred_vectors = vectors - vectors.mean(axis=0)
    farthest_row = centred_vectors[np.argmax((centred_vectors**2).sum(axis=1))]
    projections = centred_vectors @ farthest_row
    for _ in range(POWER_ITERATION_COUNT):
        projections = centred_vectors @ (projections @ centred_vectors)
        projections /= np.abs(projections).max().clip(MIN_PROJECTION_SCALE)
    return projections
