"""Normalise and compare student names and ids, independent of how they were typed or saved."""

import re
import unicodedata

_COMBINING_ACCENT_PATTERN = re.compile("[\u0300-\u036f]")
_WORD_CATEGORIES = "LMN"  # Unicode major categories: letter, mark, number
_MAX_ROTATED_WORDS = 10


def split_words(name: str) -> list[str]:
    """Return the words of `name`, without case, accents or punctuation."""
    decomposed_name = unicodedata.normalize("NFKD", name.casefold())
    unaccented_name = _COMBINING_ACCENT_PATTERN.sub("", decomposed_name)
    characters = (
        character if _is_word_character(character) else " " for character in unaccented_name
    )
    return "".join(characters).split()


def normalise_name(name: str) -> str:
    """Return the comparison key of `name`: its words, concatenated."""
    return "".join(split_words(name))


def generate_name_keys(name: str) -> set[str]:
    """Return the comparison key of each rotation of the words in `name`.

    "Ana Li" gives "anali" and "liana", so it matches both "Li, Ana" and Canvas's "liana".
    """
    words = split_words(name)[:_MAX_ROTATED_WORDS]
    return {"".join(words[start_index:] + words[:start_index]) for start_index in range(len(words))}


def are_names_compatible(name: str, other_name: str) -> bool:
    """Return whether `name` and `other_name` differ only in order, spacing or omitted words."""
    words, other_words = set(split_words(name)), set(split_words(other_name))
    if words <= other_words or other_words <= words:
        return True
    return not generate_name_keys(name).isdisjoint(generate_name_keys(other_name))


def have_common_word(name: str, account_name: str) -> bool:
    """Return whether a word of `name` occurs in `account_name`.

    Canvas removes the spaces from `account_name`, so a word of at least two characters also matches
    as a prefix or a suffix of `account_name`.
    """
    words = split_words(name)
    if not set(words).isdisjoint(split_words(account_name)):
        return True
    account_key = normalise_name(account_name)
    full_words = tuple(word for word in words if len(word) > 1)
    return account_key.startswith(full_words) or account_key.endswith(full_words)


def normalise_id(student_id: str) -> str:
    """Return the comparison key of `student_id`.

    The key omits case, whitespace, Brightspace's "#" prefix, and what changes when a spreadsheet
    stores the id as a number: leading zeros and a ".0" suffix. An id of only zeros has the key "0".
    """
    compact_id = "".join(unicodedata.normalize("NFKC", student_id).casefold().split())
    padded_key = compact_id.removesuffix(".0").lstrip("#")
    return padded_key.lstrip("0") or padded_key[:1]


def is_placeholder_id(student_id: str) -> bool:
    """Return whether `student_id` is empty or only zeros, which any student may have typed."""
    return normalise_id(student_id) in ("", "0")


def replace_unprintable_characters(text: str) -> str:
    """Return `text` with a space in place of each unprintable character."""
    return "".join(character if character.isprintable() else " " for character in text)


def normalise_whitespace(text: str) -> str:
    """Return `text` as one line of printable words, separated by single spaces."""
    return " ".join(replace_unprintable_characters(text).split())


def _is_word_character(character: str) -> bool:
    return unicodedata.category(character)[0] in _WORD_CATEGORIES
