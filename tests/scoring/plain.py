"""The statistics of pairs.tsv, slowly and straight from their definitions, given every shuffled matrix."""

import math

import numpy as np
import pandas as pd
from scipy import special, stats


def weighted_information(overlaps, x, y, strata):
    a = b = n = total = 0
    for stratum in set(strata):
        inside = strata == stratum
        if x[inside][0] >= 0 and y[inside][0] >= 0:
            a_t, b_t, n_t = int(x[inside].sum()), int(y[inside].sum()), int(inside.sum())
            weight = 1 / (1 + math.exp(-15 * (max(a_t, b_t) / n_t - 0.1))) if a_t or b_t else 0
            total += min(n_t, max(round(n_t * weight), a_t + b_t + 1))
            a, b, n = a + a_t, b + b_t, n + n_t
    size = min(n, max(total, a + b + 1))
    joint = np.array([overlaps, a - overlaps, b - overlaps, size - a - b + overlaps]) / size
    return stats.entropy([a, size - a], base=2) + stats.entropy([b, size - b], base=2) - stats.entropy(joint, base=2)


def p_and_rank(values):
    lower, upper = (values[:, None] >= values).sum(axis=1), (values[:, None] <= values).sum(axis=1)
    p = np.minimum(1, 2 * np.minimum(lower, upper) / len(values))
    rank, mean, variance = p.copy(), values.mean(), values.var()
    for at in np.flatnonzero(np.minimum(lower, upper) <= 25):
        k, count = values[at], min(lower[at], upper[at])
        if variance >= mean:
            tail = stats.poisson.sf(k - 1, mean) if upper[at] == count else stats.poisson.cdf(k, mean)
        else:
            n = max(mean**2 / (mean - variance), values.max())
            tail = (
                special.betainc(k, n - k + 1, mean / n)
                if upper[at] == count
                else special.betainc(n - k, k + 1, 1 - mean / n)
            )
        rank[at] = 2 * min(max(tail, (count**0.5 - 1) ** 2 / len(values)), (count**0.5 + 1) ** 2 / len(values))
    return p, rank


def tusher(ranks, *weights):
    """`ranks` is pairs by pooled values, the observed one first."""
    observed = ranks[:, 0]
    rate = np.array([max(w @ (ranks <= t).mean(axis=1) / w[observed <= t].sum() for w in weights) for t in observed])
    return np.array([min(1, rate[observed >= t].min()) for t in observed])


def corrected(group):
    effect = np.arcsinh(group["wmi"] - group["background_wmi"])
    involves = {x: (group["event_1"] == x) | (group["event_2"] == x) for x in {*group["event_1"], *group["event_2"]}}
    if max(pairs.mean() for pairs in involves.values()) >= 0.5:
        return effect
    median = {x: effect[pairs].median() for x, pairs in involves.items()}
    return np.arcsinh(effect - group["event_1"].map(median) - group["event_2"].map(median) + effect.median())


def pair_table(cohort, matrices):
    calls, events = cohort.calls, cohort.events.reset_index().to_dict("records")
    keys = [(kind, (row == -1).tobytes()) for kind, row in zip(cohort.samples["tumor_type"], calls, strict=True)]
    strata = np.array([keys.index(key) for key in keys])
    present = np.stack([calls, *matrices]) == 1
    segment = [e["event"] if e["class"] == "MUT" else (e["class"], e["chromosome"]) for e in events]
    rows, ranks, wmi_ranks, findings = [], [], [], []
    for i, j in zip(*np.triu_indices(len(events), 1), strict=True):
        one, other, x, y = events[i], events[j], calls[:, i], calls[:, j]
        if one["chromosome"] and one["chromosome"] == other["chromosome"]:
            continue
        both = (x >= 0) & (y >= 0)
        values = (present[:, :, i] & present[:, :, j]).sum(axis=1)
        p, rank = p_and_rank(values)
        wmi = weighted_information(values, x, y, strata)
        ranks.append(rank)
        wmi_ranks.append((wmi.round(13) >= wmi.round(13)[:, None]).mean(axis=1))
        findings.append({segment[i], segment[j]})
        expected = values[1:].mean()
        rows.append(
            {
                "event_1": one["event"],
                "event_2": other["event"],
                "pair_class": "-".join(sorted([one["class"], other["class"]])),
                "n_samples": both.sum(),
                "support_1": x[both].sum(),
                "support_2": y[both].sum(),
                "overlap": values[0],
                "max_overlap": sum(min(x[strata == t].sum(), y[strata == t].sum()) for t in set(strata[both])),
                "expected_overlap": expected,
                "overlap_sd": values[1:].std(),
                "direction": "CO" if values[0] > expected else "ME" if values[0] < expected else "none",
                "p_value": p[0],
                "wmi": wmi[0],
                "background_wmi": np.percentile(wmi[1:], 75),
                "wmi_p_value": wmi_ranks[-1][0],
                "same_gene": bool(set(one["genes"].upper().split(",")) & set(other["genes"].upper().split(","))),
            }
        )
    table = pd.DataFrame(rows)
    repeats = np.array([findings.count(finding) for finding in findings])
    table["q_value"] = tusher(np.array(ranks) * np.sqrt(repeats)[:, None], 1 / repeats, np.ones(len(ranks)))
    table["significant"] = table["q_value"] <= 0.1
    for _, group in table.groupby("pair_class"):
        table.loc[group.index, "wmi_q_value"] = tusher(np.array(wmi_ranks)[group.index], np.ones(len(group)))
    overlap, expected = table["overlap"], table["expected_overlap"]
    scored = table[(overlap != np.floor(expected)) & (overlap != np.ceil(expected))]
    table["score"] = pd.concat(corrected(group) for _, group in scored.groupby(["pair_class", "direction"]))
    threshold = np.percentile(table.query("wmi_q_value > 0.1 and score > 0")["score"], 95)
    table["paper_motif"] = (table["score"] >= threshold) & (table["wmi_q_value"] <= 0.1).any()
    return table
