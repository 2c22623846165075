from itertools import product

import numpy as np
import pytest
from scipy import stats

from oncoweave.core.hypergeometric import chance_of_at_least


def test_the_tail_is_scipys_for_possible_and_impossible_counts():
    small = [(*counts, 7) for counts in product(range(8), repeat=3)]
    hits, drawn, marked, total = np.array([*small, (6, 17, 18, 40_000), (300, 900, 500, 6_000)]).T
    expected = stats.hypergeom.sf(hits - 1, total, marked, drawn)
    assert chance_of_at_least(hits, drawn, marked, total) == pytest.approx(expected, rel=1e-8, abs=0)
