"""The one source of randomness: a draw depends on the seed and its own index, never on threads, shards or order."""

import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray


def stream(seed: int, purpose: str, *index: int) -> np.random.Generator:
    """The generator for one chain, tumor or repeat. `purpose` keeps apart the analyses that share a seed.

    Kernels take the generator itself, or words drawn from it as the state of a faster one.
    """
    key = (zlib.crc32(purpose.encode()), *index)
    return np.random.Generator(np.random.PCG64(np.random.SeedSequence(seed, spawn_key=key)))


def permutation_within(strata: NDArray[Any], random: np.random.Generator) -> NDArray[np.intp]:
    """Indexing with it shuffles values among the places of each stratum."""
    moves = np.empty(len(strata), np.intp)
    moves[np.argsort(strata, kind="stable")] = np.lexsort((random.random(len(strata)), strata))
    return moves
