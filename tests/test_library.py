import gc
import inspect

import pandas as pd
import pytest

import oncoweave
from tests.support import small_cohort

FUNCTIONS = [
    name for name in dir(oncoweave) if name[0].islower() and not name.startswith(("read_", "draw_", "figures"))
]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_each_function_is_documented_and_on_the_client(name):
    function, method = getattr(oncoweave, name), getattr(oncoweave.Client("127.0.0.1:1"), name)
    assert inspect.signature(function) == inspect.signature(method)
    assert "out" in function.__doc__


def test_a_result_shows_itself_and_feeds_the_next_step():
    result = oncoweave.score(
        small_cohort(), permutations=200, only_pairs=pd.DataFrame({"event_1": ["G0"], "event_2": ["G1"]})
    )
    assert result.pairs[["event_1", "event_2", "direction", "significant"]].to_numpy().tolist() == [
        ["G0", "G1", "ME", True]
    ]
    assert result.findings[0] in repr(result)
    assert "<table" in result._repr_html_()
    assert {"step", "action", "number"} <= set(result.ledger.columns)
    assert "modules" in dir(oncoweave.find_modules(result))
    with pytest.raises(AttributeError, match="its tables are pairs"):
        result.pears  # noqa: B018
    folder = result.folder
    del result
    gc.collect()
    assert not folder.exists()


def test_mistakes():
    with pytest.raises(oncoweave.InputError, match="Did you mean 'permutations'"):
        oncoweave.score(small_cohort(), permutation=100)
    with pytest.raises(oncoweave.InputError, match="score needs cohort"):
        oncoweave.score()
    with pytest.raises(TypeError, match="multiple values for argument 'cohort'"):
        oncoweave.score(small_cohort(), cohort=small_cohort(seed=1))
    with pytest.raises(oncoweave.InputError, match="row 'b', column 'G'"):
        oncoweave.Cohort(pd.DataFrame({"G": [0, 2]}, index=["a", "b"]))


def test_a_frame_gives_the_pairs_of_its_file(tmp_path):
    gam = small_cohort().gam
    gam.to_csv(tmp_path / "gam.csv")
    pairs = [
        oncoweave.score(each, permutations=100).pairs for each in (gam, oncoweave.Cohort(gam), tmp_path / "gam.csv")
    ]
    assert pairs[0].equals(pairs[1])
    assert pairs[0].equals(pairs[2])
