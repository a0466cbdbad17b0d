from types import SimpleNamespace

from benchmarks.weights import leave_one_out
from graphmem.recall import weights


def test_a_set_has_no_say_in_the_weights_that_it_is_scored_with():
    def recall(data, changed):
        return data.slope * changed.get("THREAD", weights.THREAD)

    sets = [SimpleNamespace(name=name, k=5, slope=slope) for name, slope in (("up", 1), ("down", -1))]
    results = leave_one_out(sets, recall)
    assert results["up"]["left out"] == 0.5 * weights.THREAD
    assert results["down"]["left out"] == -1.5 * weights.THREAD
    assert results["up"]["chosen"]["KEYWORDS"] == weights.KEYWORDS
