"""Simulated tumors and twins, without a genome."""

import numpy as np
import pandas as pd

from oncoweave.passengers.variance.sites import find_sites

GENES = pd.array([f"G{at}" for at in range(500)], "str")


def simulate_twins(seed, patients=100, mutations=200, sites=2_000_000, planted=0, carried=0.0):
    """Burdens and site rates vary. Each of the first `planted` sites is added to a share `carried` of the tumors."""
    random = np.random.default_rng(seed)
    burdens = random.poisson(mutations * random.lognormal(-0.125, 0.5, patients))
    patient = np.repeat(np.arange(patients), burdens)

    def neutral():
        return pd.DataFrame(
            {"patient": patient, "site": 1000 + (sites * random.random(len(patient)) ** 1.4).astype(int)}
        )

    carrier, site = np.nonzero(random.random((patients, planted)) < carried)
    return describe(pd.concat([neutral(), pd.DataFrame({"patient": carrier, "site": site})])), describe(neutral())


def describe(mutations):
    """Impacts and categories that are a function of the site."""
    site = mutations["site"].to_numpy()
    impact = np.minimum(-1.3 * np.log((site * 0.6180339887 % 1) + 1e-9), 6.5)
    return mutations.assign(category=np.minimum(site % 7, 2), impact=impact, gene=GENES.take(site % len(GENES)))


def simulate_sites(seed, patients=100, **settings):
    return find_sites(*simulate_twins(seed, patients, **settings), patients)
