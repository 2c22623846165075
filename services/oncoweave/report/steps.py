"""The report, as a step."""

from dataclasses import replace

from pydantic import Field

from oncoweave.core.step import COHORT, Input, Parameters, Service, Step

RESULTS = Input("results", "The output of each step, labelled with the step's name.", labelled=True)


class ReportParameters(Parameters):
    title: str = Field("oncoweave report", max_length=200, description="The heading of the page.")


REPORT = Step(
    name="report",
    help="Write report.html, and each figure as SVG beside its table.",
    parameters=ReportParameters,
    inputs=(
        RESULTS,
        replace(COHORT, required=False),
        Input("reports", "The reports of named runs, to link to.", required=False, labelled=True),
    ),
    outputs=("report.html",),
    function="oncoweave.report.run:write_report",
    provides=("reports",),
)

SERVICE = Service("report", (REPORT,))
