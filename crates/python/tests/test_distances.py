import multiprocessing
import os
import signal
import threading
import time

import nnksc
import numpy as np
import pytest


def plain(a, b, radius=np.inf):
    totals = np.full((a.shape[1] + 1, b.shape[1] + 1), np.inf)
    totals[0, 0] = 0
    for i, j in np.ndindex(a.shape[1], b.shape[1]):
        if abs(i - j) <= radius:
            before = min(totals[i, j], totals[i, j + 1], totals[i + 1, j])
            totals[i + 1, j + 1] = before + ((a[:, i] - b[:, j]) ** 2).sum()
    return np.sqrt(totals[-1, -1])


def cases(*shape):
    return np.random.default_rng(0).integers(0, 200, shape).astype(float)


def test_unequal_lengths_give_the_plain_recurrence():
    X, Y = ([cases(3, length) for length in lengths] for lengths in ([9, 1, 14], [5, 11]))
    for a, b in (X, Y), (Y, X), (X, None):
        expected = [[plain(row, column) for column in b or a] for row in a]
        np.testing.assert_allclose(nnksc.dtw_matrix(a, b), expected, rtol=1e-9)
    assert nnksc.dtw_matrix([0, 0], [3, 4]) == 5


def test_options_are_the_manifests():
    X = cases(2, 3, 12)
    assert nnksc.dtw_matrix(X, radius=1)[0, 1] == pytest.approx(plain(*X, radius=1))
    squares = sum(nnksc.dtw_matrix(X[:, channel]) ** 2 for channel in range(3))
    np.testing.assert_allclose(nnksc.dtw_matrix(X, warping="independent") ** 2, squares)
    assert nnksc.dtw_matrix(X, 2 * X + 1, normalize="zscore")[0, 0] < 1e-9


def test_a_large_matrix_equals_its_parts():
    X = cases(1100, 2, 6)
    whole = nnksc.dtw_matrix(X)
    assert (whole[:700, 400:] == nnksc.dtw_matrix(X[:700], X[400:], threads=1)).all()


def unaligned(X):
    packed = np.zeros(X.shape, dtype=[("pad", "u1"), ("value", "f8")])
    packed["value"] = X
    return packed["value"]


@pytest.mark.parametrize(
    "kind",
    [
        *(lambda X, dtype=dtype: X.astype(dtype) for dtype in ("f4", "f2", "i8", "u1", ">f8", "O")),
        np.asfortranarray,
        lambda X: np.repeat(X, 2, axis=2)[:, :, ::2],
        lambda X: X[::-1, :, ::-1].copy()[::-1, :, ::-1],
        lambda X: X.tolist(),
        lambda X: [nnksc.Recording(case) for case in X],
        unaligned,
    ],
)
def test_every_kind_of_array_gives_the_same_values(kind):
    X = cases(5, 3, 10)
    assert (nnksc.dtw_matrix(kind(X)) == nnksc.dtw_matrix(X)).all()


@pytest.mark.parametrize(
    "X, options, message",
    [
        ([[1, 2], [3, np.nan]], {}, r'X\[1\], frame 2, channel "dim_0": the value is NaN'),
        (np.ma.masked_equal([[1.0, 2], [3, 0]], 0), {}, "the value is NaN"),
        ([cases(2, 4), cases(3, 4)], {}, "it has 3 channels, and the first case has 2"),
        ([[1], []], {}, "it is empty"),
        (cases(2, 2, 2, 2), {}, "has the shape"),
        ([[1j]], {}, "complex"),
        ([[1]], {"radius": -1}, "distance.radius cannot be -1"),
    ],
)
def test_bad_input_is_an_ordinary_error(X, options, message):
    with pytest.raises(ValueError, match=message):
        nnksc.dtw_matrix(X, **options)


@pytest.mark.parametrize("fits", [False, True])
def test_a_long_call_lets_other_threads_run_and_stops_at_ctrl_c(fits):
    """Left alone it would take an hour. The signal comes only if the GIL is free."""
    X = cases(2000, 1, 6000)
    model = nnksc.NNKSC(normalize="none")
    threading.Timer(1, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        model.fit(X) if fits else nnksc.dtw_matrix(X)
    for _ in range(300):
        spent = time.process_time()
        time.sleep(0.2)
        if time.process_time() - spent < 0.02:
            return
    pytest.fail("the work went on")


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_it_works_in_a_forked_process():
    X = cases(60, 2, 80)
    expected = nnksc.dtw_matrix(X)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert (pool.apply_async(nnksc.dtw_matrix, (X,)).get(60) == expected).all()
