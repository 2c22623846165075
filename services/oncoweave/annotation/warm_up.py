"""Compiles every kernel of the service, on a genome of one gene."""

import tempfile
from pathlib import Path

from oncoweave.annotation.annotate import annotate
from oncoweave.annotation.building.run import build_reference
from oncoweave.annotation.steps import AnnotateParameters, ReferenceParameters
from oncoweave.core.job import Job, Source

_FILES = {
    "fasta": ">1\n" + "ACGT" * 10 + "ATGCAATAA\n",
    "genes": '1\t.\tCDS\t41\t49\t.\t+\t0\ttranscript_id "T";\n',
    "motifs": ">M\nA 1\nC 0\nG 0\nT 0\n",
    "variants": "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n1\t1\t.\tA\tC\t.\t.\t.\n1\t44\t.\tC\tT\t.\t.\t.\n",
}


def warm_up() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for each, text in _FILES.items():
            (folder / each).write_text(text, encoding="utf-8")
        inputs = {each: [Source(folder / each)] for each in _FILES}
        build_reference(Job(ReferenceParameters(), inputs, folder))
        annotate(Job(AnnotateParameters(), inputs | {"reference": [Source(folder)]}, folder))
