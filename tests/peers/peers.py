"""Each peer's fastest call for the whole matrix of dependent DTW distances, on one thread."""

from collections.abc import Callable

import numpy as np
from dtaidistance import dtw, dtw_ndim
from study import Array, Shape
from tslearn.metrics import cdist_dtw

Peer = Callable[[list[Array], int | None], Array]


def dtaidistance(series: list[Array], radius: int | None) -> Array:
    # Its pruning can return infinity for a pair that has a path.
    options = {"window": None if radius is None else radius + 1, "use_c": True, "parallel": False}
    if series[0].shape[1] == 1:
        flat = [one[:, 0].copy() for one in series]
        return np.asarray(dtw.distance_matrix(flat, use_pruning=False, **options))
    return np.asarray(dtw_ndim.distance_matrix([one.copy() for one in series], **options))


def tslearn(series: list[Array], radius: int | None) -> Array:
    constraint = None if radius is None else "sakoe_chiba"
    return np.asarray(cdist_dtw(series, global_constraint=constraint, sakoe_chiba_radius=radius))


def aeon(series: list[Array], radius: int | None) -> Array:
    from aeon.distances import dtw_pairwise_distance

    cases = [np.ascontiguousarray(one.T) for one in series]
    is_even = len({len(one) for one in series}) == 1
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
    return [dtaidistance, tslearn, aeon] + [tsdistances] * is_flat
