import nnksc
import numpy as np
import pandas as pd
import pytest


def planted(frames=3000):
    """A query, and a take that has it as it is at 500 and at half the speed at 2000."""
    random = np.random.default_rng(0)
    query, take = random.normal(size=(2, 40)), random.normal(size=(2, frames))
    take[:, 500:540] = query
    take[:, 2000:2080] = query.repeat(2, axis=1) + 0.01
    return query, take


@pytest.mark.parametrize("frames", [3000, 100_000])
def test_occurrences_come_nearest_first_and_have_their_stretches_distances(frames):
    query, take = planted(frames)
    found = nnksc.dtw_search(query, take, top=6)
    assert found[0] == (0, 500, 540, 0.0)
    assert (found[1].start, found[1].stop) == (2001, 2079)
    stretches = [take[:, match.start : match.stop] for match in found]
    distances = [match.distance for match in found]
    assert distances == sorted(distances)
    assert np.allclose(distances, nnksc.dtw_matrix([query], stretches)[0], rtol=1e-9)
    taken = [frame for match in found for frame in range(match.start, match.stop)]
    assert len(taken) == len(set(taken))


def test_takes_may_come_in_any_form():
    query, take = planted()
    best = [nnksc.Occurrence(take=1, start=500, stop=540, distance=0.0)]
    assert nnksc.dtw_search(query, [take[:, :100], take]) == best
    assert nnksc.dtw_search(query, np.stack([-take, take])) == best
    assert nnksc.dtw_search(query[0], take[::-1]) == best
    table = pd.DataFrame({"y": take[1], "x": take[0]})
    for found in [
        nnksc.dtw_search(query[0].tolist(), take[0].tolist()),
        nnksc.dtw_search(nnksc.Recording(query), take),
        nnksc.dtw_search(pd.DataFrame(query.T, columns=["x", "y"]), table),
    ]:
        assert found == [best[0]._replace(take=0)]
    assert nnksc.dtw_search(query, []) == []


def test_bad_input_is_named():
    query, take = planted()
    with pytest.raises(nnksc.Error, match=r"takes\[0\].*\n.*\(channels, frames\)"):
        nnksc.dtw_search(query, take.T)
    with pytest.raises(nnksc.Error, match="top is 0"):
        nnksc.dtw_search(query, take, top=0)
    take[1, 7] = np.nan
    with pytest.raises(nnksc.Error, match="frame 8"):
        nnksc.dtw_search(query, take)


def test_files_are_searched_without_a_model_and_past_a_bad_one(tmp_path):
    for name, values in zip(["query", "take"], planted(), strict=True):
        pd.DataFrame(values.T, columns=["a", "b"]).to_csv(tmp_path / f"{name}.csv", index=False)
    within = [tmp_path / "take.csv", tmp_path / "gone.csv"]
    with pytest.warns(nnksc.NNKSCWarning, match="gone.csv"):
        found = nnksc.search(None, tmp_path / "query.csv", *within, top=1)
    [best] = found["occurrences"]
    assert (best["start_frame"], best["end_frame"], best["distance"]) == (501, 540, 0)
    assert len(found["failed"]) == 1
