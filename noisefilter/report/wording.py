"""The summary that the terminal and the report share. It is built from the facts that `--json` prints."""

from typing import Any

import pandas as pd

from noisefilter.preparing.cells import cell_text

METRIC_NAMES = {"mse": "MSE", "mae": "MAE", "mze": "MZE", "error_rate": "error rate", "auc": "AUC"}
_CUTS = {
    "oss": "",
    "method": "; the method's own rule kept {kept_share:.1%}",
    "count": "; the count you gave kept {kept_share:.1%}",
    "share": "; the share you gave kept {kept_share:.1%}",
}
_JUDGES = {
    "noisy labels": "held-out rows, whose labels are noisy too",
    "trusted rows": "trusted held-out rows",
    "clean test table": "rows of the clean test table",
}


def short(value: Any) -> str:
    """A cell for reading: four significant digits, but whole numbers in full."""
    if pd.isna(value):
        return ""
    if isinstance(value, float) and not value.is_integer():
        return f"{value:.0f}" if 1000 <= abs(value) < 1e12 else f"{value:.4g}"
    return cell_text(value)


def _figure(value: float) -> str:
    return f"{value:,.0f}" if 1000 <= value < 1e12 else f"{value:.4g}"


def headline(facts: dict[str, Any]) -> str:
    flagged = f"{facts['rows_flagged']:,} of {facts['rows']:,} rows"
    if "verdict" not in facts:
        return f"{flagged} look wrongly labelled." if facts["rows_flagged"] else "No row was flagged."
    if not facts["filter_changed_training"]:
        return "Nothing to filter: the model was trained on the labels as they are."
    finding = {"helped": "Filtering helped", "hurt": "Filtering hurt", "inconclusive": "The comparison is inconclusive"}
    if not facts["applied"]:
        return f"{finding[facts['verdict']]}, so every row was kept. The flags on {flagged} remain as advice."
    changed = "relabelled or dropped" if facts["rows_relabelled"] else "dropped"
    done = f"{flagged} were {changed}" if facts["rows_flagged"] else "doubtful rows were down-weighted"
    if facts["verdict"] == "helped":
        return f"Filtering helped: {done}."
    return f"The comparison is inconclusive, but does not speak against filtering: {done}."


def _rate_in_words(rate: float | None) -> str:
    if rate is None:
        return "not estimated"
    if rate < 0.0005:
        return "none found" if rate < 1e-6 else "under 0.05%"
    return f"about {rate:.1%} of the labels are wrong"


def summary_lines(facts: dict[str, Any]) -> list[tuple[str, str]]:
    """Pairs of a heading and a sentence."""
    lines = [
        ("Table", f"{facts['rows']:,} rows, {facts['columns']:,} columns"),
        *(("", note) for note in facts["reading"]),
        ("Label", f"{facts['target']}: {facts['task']} ({facts['task_reason']})"),
        ("Method", facts["method"]),
        ("Noise rate", _rate_in_words(facts["noise_rate"])),
        (
            "rho*",
            f"{facts['rho_star']:.3f}, the share of rows that OSS would keep"
            + _CUTS[facts["cut_source"]].format(**facts),
        ),
    ]
    if facts["unassessed"]:
        lines.append(("Unassessed", "; ".join(f"{count:,} ({why})" for why, count in facts["unassessed"].items())))
    if aside := [f"{name} ({why})" for name, why in facts["set_aside"].items()]:
        lines.append(("Set aside", ", ".join(aside[:8]) + (f" and {len(aside) - 8} more" if len(aside) > 8 else "")))
    if "verdict" in facts:
        lines += _comparison_lines(facts)
    return lines + [("Note", note) for note in facts["notes"]]


def _comparison_lines(facts: dict[str, Any]) -> list[tuple[str, str]]:
    before, after, gain = facts["metrics_before"], facts["metrics_after"], facts["gain"]
    judges = f"{facts['verdict_rows']:,} {_JUDGES[facts['verdict_basis']]}" + " (cross-fitted)" * facts["cross_fitted"]
    if not facts["filter_changed_training"]:
        return [
            ("Errors", ", ".join(f"{METRIC_NAMES[name]} {_figure(before[name])}" for name in before)),
            ("Judged on", judges),
        ]
    errors = ", ".join(f"{METRIC_NAMES[name]} {_figure(before[name])} -> {_figure(after[name])}" for name in before)
    change = f"{-gain['estimate']:+.1%} (95% interval {-gain['high']:+.1%} to {-gain['low']:+.1%})"
    return [
        ("Before, after", errors),
        ("Verdict", f"{facts['verdict']}: {facts['verdict_measure']} {change}"),
        ("Judged on", judges),
    ]


def top_suspects(decisions: pd.DataFrame, most: int) -> pd.DataFrame:
    """The most suspect rows, as text."""
    top = decisions[decisions["action"] != "unassessed"].nlargest(most, "noise_score")
    names = {"row_id": "row", "given_label": "given", "suggested_label": "suggested", "noise_score": "score"}
    return top[[*names, "action", "reason"]].astype(object).map(short).rename(columns=names)
