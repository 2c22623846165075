import pytest

from oncoweave.core.errors import InputError
from oncoweave.core.formats.gene_list import read_gene_list
from oncoweave.core.genes import gene_table


def read(tmp_path, text, **options):
    (path := tmp_path / "genes.txt").write_text(text)
    return sorted(read_gene_list(path, gene_table().candidates, **options))


@pytest.mark.parametrize(
    "text",
    [
        "TP53\nKRAS\nEGFR\n",
        "TP53, KRAS, EGFR",
        "TP53 KRAS\nEGFR\n",
        "TP53\n\nKRAS\nEGFR\n",
        "TP53\nKRAS\tEGFR\n",
        '# mine\n"TP53";"KRAS"\n"EGFR";\n',
        "rank,Hugo_Symbol\n1,TP53\n2,KRAS\n3,EGFR\n4,NA\n",
        "gene partner\nTP53 MDM2\nKRAS RAF1\nEGFR GRB2\n",
        "1\tTP53\n2\tKRAS\n3\tEGFR\n",
        "TP53 0.1\nKRAS 0.2\nEGFR 0.3\n",
        "TP53 suppressor\nKRAS oncogene\nEGFR oncogene\n",
        "TP53\tguardian\nKRAS\tbinds RAF1\nEGFR\tMET partner\n",
        "Table S1. Genes for MYC\nFrom our screen\nTP53\nKRAS\nEGFR\n",
        "Our drivers, by rank\nTP53\nKRAS\nEGFR\n",
        "Our drivers,\nTP53,1\nKRAS,2\nEGFR,3\n",
        "DRIVER GENES\nTP53, KRAS, EGFR\n",
        "Drivers\n\nTP53\nKRAS\nEGFR\n",
        "MYC targets\n\nTP53\nKRAS\nEGFR\n",
        "MYC targets\ngene\nTP53\nKRAS\nEGFR\n",
    ],
)
def test_every_layout_gives_the_same_genes(text, tmp_path):
    assert read(tmp_path, text) == ["EGFR", "KRAS", "TP53"]


@pytest.mark.parametrize("text", ["NOVEL1\nTP53\nKRAS\n", "TP53,NOVEL1,KRAS\n", "TP53 NOVEL1\nKRAS\n"])
def test_an_unknown_name_is_kept(text, tmp_path):
    assert read(tmp_path, text) == ["KRAS", "NOVEL1", "TP53"]


def test_a_line_that_may_be_a_title_or_a_gene_is_refused(tmp_path):
    with pytest.raises(InputError, match="line 1: this may be a title or the gene MYC"):
        read(tmp_path, "MYC targets\nTP53\nKRAS\n")


def test_q_values_count_only_when_asked(tmp_path):
    text = "gene\tq\nTP53\t0.01\nTTN\t0.9\n"
    assert (read(tmp_path, text), read(tmp_path, text, fdr=0.1)) == (["TP53", "TTN"], ["TP53"])
    with pytest.raises(InputError, match=r"holds no gene with q <= 0\.001"):
        read(tmp_path, text, fdr=0.001)
