"""How a caller may have the planner's independent pieces of work done."""

from collections.abc import Callable, Sequence
from typing import Protocol, TypeVar

Item = TypeVar("Item")
Answer = TypeVar("Answer")
Work = Callable[[Sequence[Item]], list[Answer]]
"""Gives one answer for each item, whichever others come with it. It does no I/O, and leaves Polars alone."""


class Spread(Protocol):
    def __call__(self, work: Work[Item, Answer], items: Sequence[Item], least_share: int) -> list[Answer]:
        """The same as `work(items)`. Fewer than `least_share` items are not worth handing over."""


def in_one_go(work: Work[Item, Answer], items: Sequence[Item], least_share: int) -> list[Answer]:
    return work(items)
