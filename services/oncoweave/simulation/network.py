"""The signed network of dependencies between selectable genes, which are numbered from the commonest."""

from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from oncoweave.core.errors import listing
from oncoweave.core.formats.pairs import check_events
from oncoweave.core.formats.table import open_table
from oncoweave.core.random import stream

COMMUNITIES = 6

Signs = NDArray[np.int8]  # genes by genes, symmetric: 1, -1, or 0 for no edge

_SIGN_WORDS = {"+": "1", "co": "1", "positive": "1", "-": "-1", "me": "-1", "negative": "-1"}


def random_network(kind: str, genes: int, seed: int) -> Signs:
    signs = np.zeros((genes, genes), np.int8)
    rng = stream(seed, "network")
    if kind == "sparse":
        ring = rng.permutation(genes)
        signs[ring, np.roll(ring, 1)] = signs[np.roll(ring, 1), ring] = rng.choice([-1, 1], genes)
    elif kind == "dense":
        # As in Figure 6 of Mina et al.: the commonest genes form one community, and the others are drawn at random.
        community = np.arange(genes) * COMMUNITIES // genes
        community[community > 0] = rng.permutation(community[community > 0])
        signs[:] = -1
        signs[community[:, None] == community] = 1
        np.fill_diagonal(signs, 0)
    return signs


def read_edges(path: Path) -> pd.DataFrame:
    """`event_1`, `event_2` and `sign`, once for each pair, with the two names in order. The index is the line."""
    spellings = (("event_1", "gene_1"), ("event_2", "gene_2"), ("sign", "direction"))
    table = open_table(path, expect=[name for names in spellings for name in names])
    columns = [table.require(*names) for names in spellings]
    rows = table.read(columns)
    first, second, written = (rows[column] for column in columns)
    sign = table.numbers(written.str.lower().replace(_SIGN_WORDS))
    names = pd.concat([first, second]).sort_index(kind="stable").drop_duplicates()
    if len(twins := names[names.str.casefold().duplicated()]):
        raise table.error(f"{listing(twins[:1])} is also spelled in another case. Spell it one way.", twins.index[0])
    check_events(table, first, second)
    if len(odd := written[np.abs(sign) != 1]):
        raise table.error(f"{listing(odd[:1])} is no sign. Write 1 or -1.", odd.index[0], columns[2])
    edges = pd.DataFrame(
        {
            "event_1": first.where(first < second, second),
            "event_2": second.where(first < second, first),
            "sign": sign.astype(np.int64),
        }
    ).drop_duplicates()
    if len(twice := edges[edges.duplicated(["event_1", "event_2"])]):
        raise table.error(f"the pair {listing(twice.iloc[0, :2])} is given both signs. Keep one.", twice.index[0])
    return edges


def signs_of(edges: pd.DataFrame, names: list[str]) -> Signs:
    signs = np.zeros((len(names), len(names)), np.int8)
    first, second = (pd.Index(names).get_indexer(pd.Index(edges[column])) for column in ("event_1", "event_2"))
    signs[first, second] = signs[second, first] = edges["sign"]
    return signs


def edges_of(signs: Signs, names: list[str]) -> pd.DataFrame:
    known = pd.Index(names, dtype="str")
    order = known.argsort()
    first, second = (order[at] for at in np.nonzero(np.triu(signs[np.ix_(order, order)])))
    return pd.DataFrame({"event_1": known[first], "event_2": known[second], "sign": signs[first, second].astype(int)})
