"""Turn the scoreboard's measurements into its tables."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from benchmarks.cases import REAL, UNTOUCHED

CASE = ["task", "table", "noise", "seed"]
TASKS = {"regression": "numbers", "classification": "classes", "ordinal": "grades"}
NOT_PEERS = ["auto", "auto, dropping only", "auto, after the verdict", "oracle", "no filter", "early stopping"]
LOWEST_ERROR_RATE_COUNTED = 0.1


def _by_contender(results: pd.DataFrame, figure: str) -> pd.DataFrame:
    return results.pivot(index=CASE, columns="contender", values=figure) if figure in results else pd.DataFrame()


def _of(results: pd.DataFrame, contender: str) -> pd.DataFrame:
    return results[results["contender"] == contender].set_index(CASE)


def _noisy(results: pd.DataFrame) -> pd.DataFrame:
    return results[~results["noise"].isin([UNTOUCHED, REAL])]


def _with_ratio(by_task: pd.DataFrame) -> pd.DataFrame:
    table = by_task.T.dropna(how="all").reindex(columns=list(TASKS)).dropna(how="all", axis=1).rename(columns=TASKS)
    table.loc["auto / best peer"] = table.loc["auto"] / table.drop(NOT_PEERS, errors="ignore").min()
    return table


def damage_left(results: pd.DataFrame) -> pd.DataFrame:
    """The mean excess error over training on clean labels, as a share of that without filtering."""
    noisy = _noisy(results)
    errors = _by_contender(noisy, "error")
    errors["auto, dropping only"] = _of(noisy, "auto")["error_unweighted"]
    if len(verdicts := _of(noisy, "verdict")):
        errors["auto, after the verdict"] = errors["auto"].where(verdicts["applied"].astype(bool), errors["no filter"])
    is_number = errors.index.get_level_values("task") == "regression"
    errors[is_number] = np.log(errors[is_number])
    excess = errors.sub(errors.pop("clean labels"), axis=0).groupby("task").mean()
    return _with_ratio(excess.div(excess["no filter"], axis=0))


def misses(results: pd.DataFrame) -> pd.DataFrame:
    return _with_ratio(1 - _by_contender(_noisy(results), "precision").groupby("task").mean())


def real_errors(results: pd.DataFrame) -> pd.DataFrame:
    real = results[(results["noise"] == REAL) & (results["task"] == "classification")]
    table = (
        _by_contender(real, "precision").groupby("table").mean().drop(columns=["oracle", "no filter"], errors="ignore")
    )
    return pd.concat([table, table.mean().to_frame("mean").T]) if len(table) else table


def untouched_tables(results: pd.DataFrame) -> pd.DataFrame:
    untouched = results[results["noise"] == UNTOUCHED]
    auto, plain = _of(untouched, "auto"), _of(untouched, "no filter")
    lowest = np.where(auto.index.get_level_values("task") == "classification", LOWEST_ERROR_RATE_COUNTED, 0)
    ratio = np.maximum(auto["error"], lowest) / np.maximum(plain["error"].reindex(auto.index), lowest)
    shuffled = _of(untouched, "shuffled")
    figures = {
        "tables": auto["removed"].groupby("task").size(),
        "share dropped, mean": auto["removed"].groupby("task").mean(),
        "share dropped, worst": auto["removed"].groupby("task").max(),
        "error ratio, mean": ratio.groupby("task").mean(),
        "error ratio, worst": ratio.groupby("task").max(),
        "shuffled labels: says so": shuffled["says_so"].astype(float).groupby("task").mean(),
        "shuffled labels: share dropped, worst": shuffled["removed"].groupby("task").max(),
    }
    if "mean_prediction" in auto:
        shift = (auto["mean_prediction"] / plain["mean_prediction"] - 1).abs()
        figures["shift of the mean prediction, worst"] = shift.groupby("task").max()
    if "worst_rare_class_kept" in auto:
        figures["share kept of a rare class, worst"] = auto["worst_rare_class_kept"].groupby("task").min()
        figures["classes emptied, under any noise"] = (
            _of(results, "auto")["emptied_classes"].groupby("task").sum(min_count=1)
        )
    return pd.DataFrame(figures).T.rename(columns=TASKS)


def noise_rates(results: pd.DataFrame) -> pd.DataFrame:
    auto = _of(_noisy(results), "auto")
    miss = auto["noise_rate"].fillna(0) - auto["true_rate"]
    by_noise = pd.DataFrame({"true": auto["true_rate"], "mean error": miss, "mean absolute error": miss.abs()})
    return by_noise.groupby("noise").mean()


def verdicts(results: pd.DataFrame, by: tuple[str, ...] = ("task",)) -> pd.DataFrame:
    """How often each verdict came, and how often the clean test rows said the opposite."""
    runs = _of(_noisy(results), "verdict")
    if not len(runs):
        return pd.DataFrame()
    change = runs["true_after"] - runs["true_before"]
    shares = pd.DataFrame({name: runs["verdict"] == name for name in ("helped", "inconclusive", "hurt")})
    shares["wrong"] = (shares["helped"] & (change > 0)) | (shares["hurt"] & (change < 0))
    grouped = shares.groupby([runs.reset_index()[name].replace(TASKS).to_numpy() for name in by])
    table = grouped.mean().assign(runs=grouped.size())
    return table.set_axis([", ".join(map(str, key)) for key in table.index]) if len(by) > 1 else table


def markdown(table: pd.DataFrame) -> str:
    def cell(value: object) -> str:
        if isinstance(value, float):
            return "" if np.isnan(value) else f"{value:.0f}" if value.is_integer() else f"{value:.3f}"
        return str(value)

    rows = [["", *table.columns], ["---"] * (len(table.columns) + 1), *table.itertuples()]
    return "\n".join(f"| {' | '.join(map(cell, row))} |" for row in rows) if len(table) else "Not measured."


SECTIONS: dict[str, Callable[[pd.DataFrame], pd.DataFrame]] = {
    "Damage left": damage_left,
    "Misses": misses,
    "Real errors: average precision": real_errors,
    "Untouched tables": untouched_tables,
    "Noise rate": noise_rates,
    "Verdicts": verdicts,
}
