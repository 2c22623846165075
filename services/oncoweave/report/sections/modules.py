"""The report's section on modules."""

from oncoweave.report.blocks import Block, Details, Figure, Results, Section, Table, Text
from oncoweave.report.citations import MINA_2017
from oncoweave.report.figures.modules import module_network

_DRAWN_MODULES = 8


def section(results: Results) -> Section:
    result = results["modules"]
    modules, pairs, parameters = result.modules, result.module_pairs, result.parameters
    blocks: list[Block] = [Text(result.findings[0])]
    if len(drawn := modules.head(_DRAWN_MODULES)):
        drawn_pairs = pairs[pairs["module"].isin(drawn["module"])]
        which = "Each module" if len(drawn) == len(modules) else f"The first {len(drawn)} modules"
        blocks += [
            Figure(
                "module_network",
                f"{which}: solid lines are the pairs that it grew from, and thicker ones have higher scores. "
                "A copy-number event may stand for its neighbors.",
                module_network(drawn, drawn_pairs),
                drawn_pairs,
            ),
            Table(
                "Seeds are the pairs that a module grew from.",
                modules.assign(events=modules["events"].str.replace(",", ", ")),
                "modules.tsv",
            ),
            Details("The pairs within modules", [Table("Pairs within modules.", pairs, "module_pairs.tsv")]),
        ]
    methods = (
        f"Modules of up to {parameters['max_size']} events were grown from the pairs marked {parameters['grow_from']}, "
        "merged by consensus clustering and tested against networks with shuffled scores "
        f"(q \N{LESS-THAN OR EQUAL TO} {parameters['fdr']:g}), in up to {parameters['rounds']} rounds."
    )
    return Section("Modules", blocks, methods, [MINA_2017])
