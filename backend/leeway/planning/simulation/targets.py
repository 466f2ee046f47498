"""The backlogs worth aiming a quantity at. Cost bends only where a plan just covers one."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from leeway.planning.days import TINY
from leeway.planning.simulation.arrays import Floats, Indexes, bounds
from leeway.planning.simulation.late_orders import LateOrders
from leeway.planning.simulation.shortfall import Shortfall

ANNOUNCED = 5
"""The first targets are on the announced dates."""
_DRAWN = 7
_FOR_ORDERS = 4


@dataclass(slots=True)
class Targets:
    units: Floats
    """Indexed [case, target]."""
    arrived: Floats
    """Indexed [source, case, target]."""

    def of(self, cases: Indexes) -> "Targets":
        return Targets(self.units[cases], self.arrived[:, cases])

    def left_by(self, plan: Floats) -> Floats:
        """What one plan for each case leaves of each target; negative where it more than covers it."""
        left: Floats = self.units - (plan * self.arrived).sum(axis=0)
        return left


def find_targets(shortfall: Shortfall, late: LateOrders, routine: Floats) -> Targets:
    """Spread over what the routine reorder leaves short, and over what it leaves customer orders lacking."""
    cases = routine.shape[1]
    added = shortfall.added(routine)[0]
    announced = np.flatnonzero(shortfall.weight == 0)
    drawn = np.flatnonzero(shortfall.backlog - added > TINY)
    waits = np.flatnonzero((late.units_missing - added[late.stretch] > TINY) & (late.penalty[late.miss] > 0))
    picks = [
        _spread(shortfall, announced, shortfall.backlog[announced], cases, ANNOUNCED),
        _spread(shortfall, drawn, shortfall.backlog[drawn], cases, _DRAWN),
        _spread(shortfall, late.stretch[waits], late.units_missing[waits], cases, _FOR_ORDERS),
    ]
    stretch, units = (np.concatenate(column, axis=1) for column in zip(*picks, strict=True))
    return Targets(units, (shortfall.arrived[:, stretch] & (units > 0)).astype(float))


def _spread(shortfall: Shortfall, stretches: Indexes, units: Floats, cases: int, count: int) -> tuple[Indexes, Floats]:
    """For each case, `count` of its entries, evenly spaced by size and always the largest. Zeros if it has none."""
    edges = bounds(shortfall.case[stretches], cases).tolist()
    shares = np.linspace(1, 0, count, endpoint=False) - TINY
    picks = np.full((cases, count), -1)
    for case, (first, last) in enumerate(pairwise(edges)):
        if last > first:
            # The default sort leaves ties in an order that depends on the processor.
            picks[case] = units[first:last].argsort(kind="stable")[(shares * (last - first)).astype(np.intp)] + first
    return np.append(stretches, 0)[picks], np.append(units, 0.0)[picks]
