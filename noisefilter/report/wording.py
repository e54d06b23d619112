"""The words that the terminal, the report and MLflow share. Most are built from the facts that `--json` prints."""

import json
from collections.abc import Mapping
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_scalar

from noisefilter.preparing.cells import cell_text

# For what a table holds, as against what was estimated from it.
CELL_DIGITS = 7
# Any lower share would be shown as 0.0%.
SMALLEST_RATE = 0.0005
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
_PEOPLE = {
    "added": ("label", "added or corrected"),
    "reviewed": ("row", "reviewed"),
    "lapsed": ("review", "lapsed, since the label changed"),
    "pending": ("label", "waiting for a row with that ID"),
    "unknown_class": ("label", "left out for naming an unknown class"),
}
_REVIEWS = {"correct": "confirmed as correct", "wrong": "marked as wrong", "relabelled": "relabelled"}


def short(value: Any, digits: int = 4) -> str:
    """A cell for reading: a few significant digits, but whole numbers in full."""
    if is_scalar(value) and pd.isna(value):
        return ""
    if isinstance(value, float | np.floating) and not ((size := abs(float(value))).is_integer() and size < 1e16):
        return f"{value:.0f}" if 10 ** (digits - 1) <= size < 1e12 else f"{value:.{digits}g}"
    if isinstance(value, pd.Timestamp):
        return str(value).removesuffix(" 00:00:00")
    return cell_text(value)


def figure(value: float) -> str:
    return f"{value:,.0f}" if 1000 <= value < 1e12 else f"{value:.4g}"


def setting_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def moment(time: str | datetime) -> str:
    """In UTC, so that the words mean the same wherever they are read."""
    return f"{pd.to_datetime(time, utc=True):%Y-%m-%d %H:%M} UTC"


def headline(facts: dict[str, Any]) -> str:
    flagged = f"{facts['rows_flagged']:,} of {facts['rows']:,} rows"
    if "verdict" not in facts:
        return f"{flagged} look wrongly labelled." if facts["rows_flagged"] else "No row was flagged."
    # Where the filtering is not applied, only reviewers drop rows.
    rejected = counted(facts["rows_dropped"], "row") + " that reviewers marked as wrong"
    if not facts["filter_changed_training"]:
        if facts["rows_dropped"]:
            return f"Nothing to filter, apart from {rejected}."
        return "Nothing to filter: the model was trained on the labels as they are."
    finding = {"helped": "Filtering helped", "hurt": "Filtering hurt", "inconclusive": "The comparison is inconclusive"}
    if not facts["applied"]:
        kept = "every row was kept" + f", apart from {rejected}" * bool(facts["rows_dropped"])
        advice = facts["rows_flagged"] - facts["rows_dropped"]
        remain = f" The flags on {advice:,} of {facts['rows']:,} rows remain as advice." * bool(advice)
        return f"{finding[facts['verdict']]}, so {kept}.{remain}"
    changed = "relabelled or dropped" if facts["rows_relabelled"] else "dropped"
    done = f"{flagged} were {changed}" if facts["rows_flagged"] else "doubtful rows were down-weighted"
    if facts["verdict"] == "helped":
        return f"Filtering helped: {done}."
    return f"The comparison is inconclusive, but does not speak against filtering: {done}."


def rate_in_words(facts: dict[str, Any]) -> str:
    if (rate := facts["noise_rate"]) is None:
        return "not estimated"
    if rate < SMALLEST_RATE:
        return "none found" if rate < 1e-6 else "under 0.05%"
    return f"{'about' if facts.get('noise_is_proven', True) else 'perhaps'} {rate:.1%} of the labels are wrong"


def summary_lines(facts: dict[str, Any]) -> list[tuple[str, str]]:
    """Pairs of a heading and a sentence."""
    lines = [
        ("Table", f"{facts['rows']:,} rows, {facts['columns']:,} columns"),
        *(("", note) for note in facts["reading"]),
        ("Label", f"{facts['target']}: {facts['task']} ({facts['task_reason']})"),
        ("Method", facts["method"]),
        ("Noise rate", rate_in_words(facts)),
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
    lines += people_lines(facts)
    if "promotion" in facts:
        lines.append(
            ("Model", f"Version {facts['model_version']}, {promotion_status(facts)}. {facts['promotion']['reason']}")
        )
    return lines + [("Note", note) for note in facts["notes"]]


def promotion_status(facts: dict[str, Any]) -> str:
    return "promoted" if facts["promoted"] else "not promoted"


def training_in_words(facts: dict[str, Any]) -> str:
    rows = "rows on both sides of the split" if facts["refitted"] else "training rows"
    return f"the {'filtered' if facts['applied'] else 'unfiltered'} {rows}"


def people_lines(facts: dict[str, Any]) -> list[tuple[str, str]]:
    """Nothing, unless people have had a say."""
    people, lines = facts.get("people", {}), []
    if said := [f"{counted(people[key], noun)} {what}" for key, (noun, what) in _PEOPLE.items() if people.get(key)]:
        lines.append(("People", "; ".join(said)))
    if reviewed := people.get("flags_reviewed"):
        right = people["flags_right"]
        score = f"{right:,} of {counted(reviewed, 'reviewed flag')} ({right / reviewed:.0%})"
        lines.append(("Flags checked", f"the filter was right about {score}"))
    return lines


def review_in_words(decision: Mapping[str, Any]) -> str:
    """What a reviewer decided about one row, or "" if nobody has."""
    if pd.isna(decision.get("review")):
        return ""
    verdict, reviewer, time = decision["review"], short(decision["reviewer"]), decision["reviewed_at"]
    before = f" from {short(decision['source_label'], CELL_DIGITS) or 'no label'}" if verdict == "relabelled" else ""
    return f"{_REVIEWS[verdict]}{before}{f' by {reviewer}' if reviewer else ''} on {moment(time)}"


def judges_in_words(facts: dict[str, Any]) -> str:
    return f"{facts['verdict_rows']:,} {_JUDGES[facts['verdict_basis']]}" + " (cross-fitted)" * facts["cross_fitted"]


def change_in_words(gain: dict[str, float]) -> str:
    return f"{-gain['estimate']:+.1%} (95% interval {-gain['high']:+.1%} to {-gain['low']:+.1%})"


def _comparison_lines(facts: dict[str, Any]) -> list[tuple[str, str]]:
    before, after, judges = facts["metrics_before"], facts["metrics_after"], judges_in_words(facts)
    if not facts["filter_changed_training"]:
        return [
            ("Errors", ", ".join(f"{METRIC_NAMES[name]} {figure(before[name])}" for name in before)),
            ("Judged on", judges),
        ]
    errors = ", ".join(f"{METRIC_NAMES[name]} {figure(before[name])} -> {figure(after[name])}" for name in before)
    return [
        ("Before, after", errors),
        ("Verdict", f"{facts['verdict']}: {facts['verdict_measure']} {change_in_words(facts['gain'])}"),
        ("Judged on", judges),
    ]


def top_suspects(decisions: pd.DataFrame, most: int) -> pd.DataFrame:
    """The most suspect rows, as text."""
    top = decisions[decisions["action"] != "unassessed"].nlargest(most, "noise_score")
    names = {"row_id": "row", "given_label": "given", "suggested_label": "suggested", "noise_score": "score"}
    return top[[*names, "action", "reason"]].astype(object).map(short).rename(columns=names)
