"""The papers that more than one section cites."""

CIRIELLO_2013 = (
    "Ciriello G et al. (2013) Emerging landscape of oncogenic signatures across human cancers. Nat Genet 45:1127."
)
MINA_2017 = (
    "Mina M et al. (2017) Conditional selection of genomic alterations dictates cancer evolution and oncogenic "
    "dependencies. Cancer Cell 32:155."
)
