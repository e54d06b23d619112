"""Build report.html: one file that needs no network."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from noisefilter.evaluation.outcome import Outcome
from noisefilter.report.charts import curve_chart
from noisefilter.report.wording import headline, short, summary_lines, top_suspects
from noisefilter.selection.breakdown import removals_by_label

SUSPECTS_SHOWN = 50
LABELS_SHOWN = 30


def render_report(outcome: Outcome, facts: dict[str, Any]) -> str:
    curve, rho_star = outcome.noise_filter.selection_curve_, outcome.noise_filter.rho_star_
    charts = [curve_chart(curve, columns, rho_star) for columns in (["T", "B_T"], ["F"])] if len(curve) > 1 else []
    removals = removals_by_label(outcome.decisions, outcome.dataset.coding)
    environment = Environment(
        loader=PackageLoader("noisefilter.report", "."), autoescape=True, undefined=StrictUndefined
    )
    return environment.get_template("report.html").render(
        facts=facts,
        headline=headline(facts),
        summary=summary_lines(facts),
        charts=charts,
        removals=removals if len(removals) <= LABELS_SHOWN else removals.nlargest(LABELS_SHOWN, "share"),
        labels_in_all=len(removals),
        suspects=top_suspects(outcome.decisions, SUSPECTS_SHOWN),
        short=short,
    )
