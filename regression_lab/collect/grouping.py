"""Group items by key. Unlike `itertools.groupby`, the input need not be sorted."""

from collections.abc import Callable, Hashable, Iterable


def group_by[Item, Key: Hashable](
    items: Iterable[Item], get_key: Callable[[Item], Key]
) -> dict[Key, list[Item]]:
    """Return `items` grouped by the result of `get_key`. Groups and items keep the input order."""
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(get_key(item), []).append(item)
    return groups
