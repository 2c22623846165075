"""What is known of an event: its class, genes and chromosome."""

import re
from collections import Counter

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from oncoweave.core.chromosomes import chromosome_in, chromosome_name
from oncoweave.core.errors import InputError, listing
from oncoweave.core.genes import gene_table

# Events of these classes travel together on a chromosome's segments.
COPY_NUMBER_CLASSES = frozenset(
    {"AMP", "DEL", "AMPLIFICATION", "DELETION", "GAIN", "LOSS", "HOMDEL", "HETLOSS", "CNA", "CNV", "SCNA"}
)

_USUAL_CLASS = {
    **dict.fromkeys(("GAIN", "AMPLIFICATION"), "AMP"),
    **dict.fromkeys(("LOSS", "HOMDEL", "DELETION"), "DEL"),
    **dict.fromkeys(("MUTATION", "SNV", "INDEL"), "MUT"),
}

# MAF classes such as Frame_Shift_Del must not match, so every word of a copy-number class has to be a known one.
_COPY_NUMBER_WORDS = {
    "AMP": "AMP|AMPLIFICATION|AMPLIFIED|GAIN",
    "DEL": "DEL|DELETION|DELETED|LOSS|LOSSE|HOMDEL|HOMODEL|HETLOSS|DEEPDEL",
    "CNA": "CN|CNA|CNV|SCNA|COPY|COPYNUMBER",
    "": "NUMBER|ALTERATION|SOMATIC|FOCAL|ARM|BROAD|HIGH|LOW|LEVEL|DEEP|SHALLOW|HOM|HET|(?:HOMO|HETERO|HEMI)ZYGOUS",
}
_COPY_NUMBER_WORD = {kind: re.compile(f"(?:{words})S?") for kind, words in _COPY_NUMBER_WORDS.items()}

_CLASS = "MUT|AMP|DEL|FUSION|METH|GAIN|LOSS|HOMDEL|AMPLIFICATION|DELETION|CNA|CNV"
_CLASS_IN_NAME = re.compile(
    rf"(?P<before>{_CLASS})[._: ](?P<rest>.+)|(?P<start>.+)[._: ](?P<after>{_CLASS})", re.IGNORECASE
)


def usual_class(kind: str) -> str:
    """The name under which classes from different sources are matched: GAIN is AMP."""
    return _USUAL_CLASS.get(kind, kind)


def split_name(event: str) -> tuple[str, str]:
    """The class that a name such as `AMP.8q24` or `TP53_mut` states, or "", and the rest of the name."""
    found = _CLASS_IN_NAME.fullmatch(event)
    return ((found["before"] or found["after"]).upper(), found["rest"] or found["start"]) if found else ("", event)


def fusion_partners(name: str) -> list[str]:
    """The genes in a name such as `EML4::ALK` or `BCR-ABL1`."""
    return re.split(r"::|-+|_", name)


def class_name(text: str) -> str:
    """A class in capitals. Other wordings of copy number, such as `Deep deletion`, become AMP, DEL or CNA."""
    if (text := text.upper()) in COPY_NUMBER_CLASSES:
        return text
    kinds = {
        next((kind for kind, pattern in _COPY_NUMBER_WORD.items() if pattern.fullmatch(word)), None)
        for word in re.findall(r"[^\W_]+", text)
    }
    if None in kinds or kinds <= {""}:
        return text
    directions = [kind for kind in ("AMP", "DEL") if kind in kinds]
    return directions[0] if len(directions) == 1 else "CNA"


def genes_of(events: pd.DataFrame) -> list[list[str]]:
    """Each event's genes: those in `genes`, else the one that its name gives, as `MUT.KRAS` and `KRAS` do."""

    def genes(event: str, listed: str) -> list[str]:
        if listed:
            return [gene for gene in re.split(r"[,;|\s]+", listed) if gene]
        rest = split_name(event)[1]
        return [] if chromosome_in(rest) else [rest]

    return [genes(event, listed) for event, listed in zip(events.index.tolist(), events["genes"].tolist(), strict=True)]


def chromosomes_of(events: pd.DataFrame) -> list[str]:
    """Each event's chromosome as given; for copy number, else that of its cytoband, name or genes; else ""."""
    rows = zip(events.index, events["class"], events["chromosome"], events["cytoband"], strict=True)
    found = [
        chromosome_in(given)  # an arm or band in this column
        or chromosome_name(given)
        or (chromosome_in(cytoband) or chromosome_in(event) if kind in COPY_NUMBER_CLASSES else "")
        for event, kind, given, cytoband in rows
    ]
    lacking = [at for at, kind in enumerate(events["class"]) if kind in COPY_NUMBER_CLASSES and not found[at]]
    for at, genes in zip(lacking, genes_of(events.iloc[lacking]), strict=True):
        found[at] = _chromosome_of_most(genes)
    return found


def _chromosome_of_most(names: list[str]) -> str:
    table = gene_table()
    counts = Counter(filter(None, (table.chromosome(table.resolve(name)) for name in names)))
    return next((chromosome for chromosome, count in counts.items() if 2 * count > counts.total()), "")


def is_placed_copy_number(events: pd.DataFrame) -> NDArray[np.bool_]:
    """Which events are copy-number changes. One without a chromosome is refused."""
    linked = events["class"].isin(COPY_NUMBER_CLASSES).to_numpy()
    if len(unplaced := events.index[linked & (events["chromosome"] == "").to_numpy()]):
        raise InputError(
            f"The event table, column 'chromosome': it is empty for {len(unplaced)} copy-number events "
            f"({listing(unplaced)}), and neither cytoband, name nor genes give it. Fill it in: events on one "
            "chromosome are gained and lost together, and would otherwise give false results."
        )
    return linked


def linkage_groups(events: pd.DataFrame) -> NDArray[np.intp]:
    """Number the events so that those of one copy-number class and chromosome, and no others, share a number."""
    linked = is_placed_copy_number(events)
    segments = pd.factorize(events["class"] + "\t" + events["chromosome"])[0]
    return pd.factorize(np.where(linked, len(events) + segments, np.arange(len(events))))[0]
