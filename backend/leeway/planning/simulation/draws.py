"""Draws of arrival dates, the same for every plan and in every run.

They are a Latin hypercube (McKay, Beckman and Conover, 1979): each line takes every quantile of its lateness exactly
once, in a fixed shuffled order. Nothing is seeded by a name or by the time, so an answer moves only with the facts.
"""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from leeway.planning.problem import Problem
from leeway.planning.simulation.arrays import Floats, Indexes, begins_run
from leeway.planning.situation import Lateness

_NEVER = 1e9
_ON_TIME = Lateness(days=(0,), chances=(1.0,), lines=0, basis="prior")


@dataclass(slots=True)
class Draws:
    """Most draws repeat another, usually the one where all is on time. Each distinct one is kept once."""

    case: Indexes
    weight: Floats
    """Zero for each case's first draw, which holds the announced dates."""
    sources: Floats
    lines: Floats
    """Arrival times, indexed [source or line, draw]."""
    announced: Indexes
    """Each case's first draw."""
    equally_likely: Indexes
    """Each case's draws with their repeats, indexed [case, number]."""


class _Claim(NamedTuple):
    at: float
    slip: Lateness
    stream: int
    """Claims with the same stream are early and late together."""


@lru_cache(maxsize=8192)
def quantiles(days: tuple[int, ...], chances: tuple[float, ...], count: int) -> Floats:
    """Days late in each of `count` equally likely draws, in rising order."""
    bins = np.cumsum(chances).searchsorted((np.arange(count) + 0.5) / count)
    return np.array(days, dtype=float).take(bins, mode="clip")


@lru_cache(maxsize=1024)
def _shuffle(stream: int, count: int) -> Indexes:
    generator = random.Random(stream)
    return np.argsort([generator.random() for _ in range(count)])


@lru_cache(maxsize=256)
def fingerprint(rows: int) -> Floats:
    """Whole numbers small enough that sums of their multiples are exact, and so equal for equal columns."""
    generator = random.Random(0)
    return np.array([generator.getrandbits(34) for _ in range(rows)], dtype=float)


def draw(problems: Sequence[Problem]) -> Draws:
    count, sources = problems[0].situation.policy.draws, len(problems[0].sources)
    rows = sources + max(len(problem.situation.lines) for problem in problems)
    unused = [_Claim(_NEVER, _ON_TIME, 0)] * rows
    claims = [claim for problem in problems for claim in (_claims(problem) + unused)[:rows]]
    slips = np.zeros((len(claims), count + 1))
    for row, (_, slip, stream) in zip(slips[:, 1:], claims, strict=True):
        if slip is not _ON_TIME:
            row[:] = quantiles(slip.days, slip.chances, count)[_shuffle(stream, count)]
    by_case = slips.reshape(len(problems), rows, count + 1)

    prints = np.einsum("r,crd->cd", fingerprint(rows), by_case)
    prints[:, 0] = -1
    order = prints.argsort(axis=1)
    is_new = begins_run(np.take_along_axis(prints, order, axis=1))
    numbers = np.empty_like(order)
    np.put_along_axis(numbers, order, is_new.cumsum().reshape(order.shape) - 1, axis=1)
    case = is_new.nonzero()[0]
    announced = np.array([claim.at for claim in claims]).reshape(len(problems), rows)
    times = (by_case[case, :, order[is_new]] + announced[case]).T.copy()
    weight = np.bincount(numbers[:, 1:].ravel(), minlength=len(case)) / count
    return Draws(case, weight, times[:sources], times[sources:], numbers[:, 0], numbers[:, 1:])


def _claims(problem: Problem) -> list[_Claim]:
    """Of the sources, then of the open lines."""
    projection = problem.projection
    of_lines = [
        _Claim(_NEVER, _ON_TIME, 0) if at is None else _Claim(at, slip, 2 * position)
        for position, (_, at, slip) in enumerate(projection.arrivals)
    ]
    of_sources = []
    for position, source in enumerate(problem.sources):
        if source.kind == "expedite":
            of_sources.append(of_lines[source.line]._replace(at=source.at))
        elif source.kind == "transfer":
            of_sources.append(_Claim(source.at, _ON_TIME, 0))
        else:
            # An order shares the luck of the same supplier's last line before it, so that ordering again from a
            # late supplier is not mistaken for a hedge against that supplier.
            before = [
                (claim.at, claim.stream)
                for claim, line in zip(of_lines, problem.situation.lines, strict=True)
                if line.supplier == source.name and claim.at <= source.at + 1
            ]
            stream = max(before)[1] if before else 2 * position + 1
            of_sources.append(_Claim(source.at, projection.suppliers[source.name].lateness, stream))
    return of_sources + of_lines
