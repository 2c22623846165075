"""The `modules` step: reads scored pairs, and writes the modules as tables and as GraphML."""

from pathlib import Path

import numpy as np
import pandas as pd

from oncoweave.core.job import Job
from oncoweave.core.wording import counted, fit_for_xml
from oncoweave.modules.motifs.network import Network, read_network
from oncoweave.modules.motifs.search import LEAST_SEEDS, MOST_SEEDS, Module, find_modules
from oncoweave.modules.steps import ModulesParameters

_LISTED_MODULES = 3
_TYPES = {
    "module": "str",
    "events": "str",
    "size": "int64",
    "edges": "int64",
    "seeds": "int64",
    "exclusive_seeds": "int64",
    "co_occurring_seeds": "int64",
    "weight": "float64",
    "round": "int64",
    "p_value": "float64",
    "q_value": "float64",
}


def run(job: Job[ModulesParameters]) -> None:
    parameters = job.parameters
    network = read_network(job.path("pairs"), parameters.grow_from, job.ledger, job.workers)
    seeds = int(network.is_seed.sum())
    job.ledger.count("noted", "pair", max(0, seeds - MOST_SEEDS), f"not among the {MOST_SEEDS:,} seeds grown first")
    found = {f"module_{at}": module for at, module in enumerate(find_modules(network, parameters, job.workers), 1)}
    table = _module_table(network, found)
    job.write_table("modules.tsv", table)
    inside = [(name, edge) for name, module in found.items() for edge in module.edges.tolist()]
    pairs = _pair_table(network, inside)
    job.write_table("module_pairs.tsv", pairs)
    loose = np.setdiff1d(np.flatnonzero(network.is_seed), [edge for _, edge in inside])
    _write_graph(_pair_table(network, inside + [("", edge) for edge in loose]), job.out / "modules.graphml")

    kind = "significant pairs" if parameters.grow_from == "significant" else "pairs marked paper_motif"
    if seeds < network.marked_pairs:
        kind += ", counting the regions of a chromosome once"
    if seeds < LEAST_SEEDS:
        job.say(f"No modules were found: a module needs {LEAST_SEEDS} {kind}; the table has {seeds}.")
    elif not found:
        job.say(f"No modules were found: shuffled scores cluster as much as the {seeds:,} {kind}.")
    else:
        number = counted(len(found), "module holds", "modules hold")
        job.say(f"{number} {seeds - len(loose):,} of the {seeds:,} {kind}.")
    for name, events, q_value in table[["module", "events", "q_value"]].head(_LISTED_MODULES).itertuples(index=False):
        job.say(f"{name} joins {events.replace(',', ', ')} (q = {q_value:.1g}).")


def _module_table(network: Network, modules: dict[str, Module]) -> pd.DataFrame:
    rows = []
    for name, module in modules.items():
        directions = network.direction[module.edges[network.is_seed[module.edges]]]
        counts = len(module.events), len(module.edges), len(directions), *(sum(directions == d) for d in ("ME", "CO"))
        weight = network.weight[module.edges].sum()
        events = ",".join(network.events[module.events])
        rows.append((name, events, *counts, weight, module.round, module.p_value, module.q_value))
    return pd.DataFrame(rows, columns=list(_TYPES)).astype(_TYPES)


def _pair_table(network: Network, named_edges: list[tuple[str, int]]) -> pd.DataFrame:
    edges = np.array([edge for _, edge in named_edges], np.int64)
    return pd.DataFrame(
        {
            "module": pd.array([name for name, _ in named_edges], "str"),
            "event_1": network.events[network.ends[edges, 0]],
            "event_2": network.events[network.ends[edges, 1]],
            "direction": pd.array(network.direction[edges], "str"),
            "score": network.score[edges],
            "weight": network.weight[edges],
            "seed": network.is_seed[edges],
        }
    )


def _write_graph(pairs: pd.DataFrame, path: Path) -> None:
    import networkx as nx

    graph = nx.Graph()
    for row in pairs.drop(columns="score").itertuples(index=False):
        module, first, second, direction = map(fit_for_xml, row[:4])
        graph.add_edge(first, second, direction=direction, weight=float(row[4]), seed=bool(row[5]))
        for item in (graph.nodes[first], graph.nodes[second], graph.edges[first, second]):
            names = dict.fromkeys([*item.get("modules", "").split(","), module])
            item["modules"] = ",".join(filter(None, names))
    # The writer that needs no lxml, so that the bytes do not depend on what is installed.
    nx.write_graphml_xml(graph, path)
