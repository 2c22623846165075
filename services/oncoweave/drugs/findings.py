"""Writes tables of tests, and says what they show."""

from typing import Any

import pandas as pd

from oncoweave.core.job import Job
from oncoweave.core.wording import counted
from oncoweave.drugs.association import BOTH_EVENTS, INTERACTION, ONE_EVENT, TESTED, Associations
from oncoweave.drugs.steps import INTERACTION_FDR


def write_tests(job: Job[Any], name: str, found: Associations) -> None:
    job.write_table(name, found.table)
    for status, number in found.statuses.items():
        if status == TESTED:
            job.ledger.count("noted", "test", number, "made, and counted in the q-values", name)
        else:
            job.ledger.count("untested", "test", number, status.removeprefix("untestable: "), name)
    job.ledger.count("noted", "test", found.left_out, "not written: beyond max_rows", name)
    if found.left_out:
        job.say(f"{name} holds the {len(found.table):,} tests with the smallest p-values; max_rows raises that.")


def summary(found: Associations, what: str, fdr: float) -> str:
    """How many tests were significant, and how many of those say anything about both sides together."""
    verdicts = found.verdicts
    tests = counted(found.statuses[TESTED], "test")
    opening = f"{sum(verdicts.values()):,} of {tests} of {what} are significant (q < {fdr:g})"
    if not any(verdicts.values()):
        return f"{opening}."
    return (
        f"{opening}: in {verdicts[INTERACTION]:,} the two sides interact (q < {min(fdr, INTERACTION_FDR):g}), "
        f"in {verdicts[BOTH_EVENTS]:,} both matter but may only add up, "
        f"and in {verdicts[ONE_EVENT]:,} one side alone can explain the difference."
    )


def strongest_interaction(found: Associations) -> "pd.Series[Any] | None":
    interactions = found.table[found.table["verdict"] == INTERACTION]
    return interactions.iloc[int(interactions["interaction_p_value"].argmin())] if len(interactions) else None


def drug_effect(row: "pd.Series[Any]", measure: str) -> str:
    drug = row["drug_name"] or (f"drug {row['drug']}" if row["drug"].isdigit() else row["drug"])
    change = "more sensitive" if row["effect"] < 0 else "more resistant"
    return f"{change} to {drug} ({measure} {row['effect']:+.2f}, q = {row['shuffled_q_value']:.2g})"
