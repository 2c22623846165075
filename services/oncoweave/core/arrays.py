"""Short names for the commonest array types, and a quick way to the distinct keys of an array."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Flags = NDArray[np.bool_]


def distinct_keys(keys: Integers) -> Integers:
    """Sorted, of keys from 0 up. `np.unique` hashes integers, which is slower where few repeat."""
    keys = np.sort(keys)
    return np.asarray(keys[np.diff(keys, prepend=-1) > 0])
