"""Each peer's fastest call for the whole matrix of dependent DTW distances, on one thread."""

from collections.abc import Callable

import numpy as np
from dtaidistance import dtw, dtw_ndim
from tslearn.metrics import cdist_dtw

from study import Array, Shape

Peer = Callable[[list[Array], int | None], Array]


def dtaidistance(series: list[Array], radius: int | None, pruning: bool = False) -> Array:
    window = None if radius is None else radius + 1
    options = {"window": window, "use_pruning": pruning, "use_c": True, "parallel": False}
    if series[0].shape[1] == 1:
        return np.asarray(dtw.distance_matrix([case[:, 0].copy() for case in series], **options))
    return np.asarray(dtw_ndim.distance_matrix([case.copy() for case in series], **options))


def dtaidistance_pruned(series: list[Array], radius: int | None) -> Array:
    """This is no oracle, as pruning can return infinity for a pair that has a path."""
    return dtaidistance(series, radius, pruning=True)


def tslearn(series: list[Array], radius: int | None) -> Array:
    constraint = None if radius is None else "sakoe_chiba"
    return np.asarray(cdist_dtw(series, global_constraint=constraint, sakoe_chiba_radius=radius))


def aeon(series: list[Array], radius: int | None) -> Array:
    from aeon.distances import dtw_pairwise_distance

    cases = [np.ascontiguousarray(case.T) for case in series]
    is_even = len({len(case) for case in series}) == 1
    window = None if radius is None else radius / len(series[0])
    costs = dtw_pairwise_distance(np.stack(cases) if is_even else cases, window=window)
    return np.asarray(np.sqrt(costs))


def tsdistances(series: list[Array], radius: int | None) -> Array:
    from tsdistances import dtw_distance

    band = 1.0 if radius is None else radius / len(series[0])
    return np.asarray(np.sqrt(dtw_distance(np.stack(series)[:, :, 0], band=band, par=False)))


def able_to_do(shape: Shape) -> list[Peer]:
    """tsdistances takes only one channel and one length."""
    is_flat = shape.channels == 1 and shape.shortest == shape.longest
    able: list[Peer] = [dtaidistance, dtaidistance_pruned, tslearn, aeon]
    return [*able, tsdistances] if is_flat else able
