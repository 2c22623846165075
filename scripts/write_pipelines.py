"""Writes every file that derives from the graph of steps. `make pipelines` runs it."""

import json
import re
from importlib.metadata import version
from pathlib import Path

import yaml

from oncoweave.core.step import REFERENCE
from oncoweave.workflow.argo.templates import GATEWAY, analysis_template, cohorts_template
from oncoweave.workflow.catalog import SERVICE_OF, SERVICES, STAGES
from oncoweave.workflow.run_schema import run_file_schema

ROOT = Path(__file__).parent.parent

_NOTICE = "Generated from the graph of steps by `make pipelines`. Do not edit."


def generated() -> dict[str, str]:
    """By path. Helm reads nothing outside a chart, so the chart has its own copies."""
    templates = {"analysis": analysis_template(f"oncoweave:{version('oncoweave')}"), "cohorts": cohorts_template()}
    page = (ROOT / "docs/run-file.md").read_text(encoding="utf-8")
    return {
        **{
            f"{folder}/{name}.yaml": _yaml(template)
            for folder in ("pipelines", "charts/oncoweave/generated")
            for name, template in templates.items()
        },
        "charts/oncoweave/generated/services.yaml": _yaml(_services()),
        "pipelines/run-file.schema.json": _json({"$comment": _NOTICE, **run_file_schema()}) + "\n",
        "docs/run-file.md": re.sub(r"(?s)(<!-- steps -->\n).*(<!-- end -->)", rf"\1{_table_of_steps()}\2", page),
    }


def _services() -> dict[str, dict[str, bool]]:
    return {
        service.name: {
            "sharded": any(step.sharding for step in service.steps),
            "gateway": service.name == GATEWAY,
            "references": service.name == GATEWAY
            or any(each.name == REFERENCE.name for step in service.steps for each in step.inputs),
        }
        for service in SERVICES
    }


def _table_of_steps() -> str:
    def code(names: list[str]) -> str:
        return ", ".join(dict.fromkeys(f"`{name.lstrip('_')}`" for name in names))

    lines = ["| Step | Service | Runs | Needs | Gives | Shards |", "|---|---|---|---|---|---|"]
    for name, stage in STAGES.items():
        runs = "if read" if stage.on_demand else "if it can" if stage.step.automatic else "if named"
        needs = code([stage.source_of(each) for each in stage.step.inputs if each.required])
        cells = [code([name]), SERVICE_OF[stage.step.name], runs, needs, code(list(stage.provides))]
        lines.append(f"| {' | '.join(cells)} | {'yes' if stage.step.sharding else ''} |")
    return "\n".join(lines) + "\n"


def _yaml(content: object) -> str:
    unshared = json.loads(json.dumps(content))  # or YAML would write anchors
    return f"# {_NOTICE}\n{yaml.safe_dump(unshared, sort_keys=False, default_flow_style=None, width=1000)}"


def _json(value: object, indent: str = "") -> str:
    """One option to a line, so that changes to two options merge."""
    if not isinstance(value, dict) or len(json.dumps(value)) < 100:
        return json.dumps(value)
    members = (f"{indent}  {json.dumps(key)}: {_json(each, indent + '  ')}" for key, each in value.items())
    return "{\n" + ",\n".join(members) + f"\n{indent}}}"


if __name__ == "__main__":
    for name, text in generated().items():
        (ROOT / name).parent.mkdir(parents=True, exist_ok=True)
        (ROOT / name).write_text(text, encoding="utf-8")
