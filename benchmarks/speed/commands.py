"""Each command, as a user types it, on a small CSV file and on a million rows of Parquet."""

import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from benchmarks.speed.library import measured
from benchmarks.speed.processes import NOISEFILTER, Cost, cost_of
from benchmarks.speed.tables import Shape, noisy_table
from noisefilter.reading.writing import write_table

SMALL, LARGE = Shape(5000), Shape(10**6)
NEW_LABELS = 1000
# The report has no command of its own, so a refresh is made to say how long that step took.
TIMING_THE_REPORT = """
import sys, time
from noisefilter.cli.main import main
from noisefilter.report import page
render = page.render_report
def timed(*arguments):
    start = time.perf_counter()
    html = render(*arguments)
    print(time.perf_counter() - start)
    return html
page.render_report = timed
sys.exit(main(["refresh", "data.toml"]))
"""


def _write_dataset(shape: Shape, folder: Path, source: str) -> None:
    X, y, _ = noisy_table(shape)
    table = X.assign(label=y, id=range(len(X)))
    write_table(table, folder / source)
    write_table(table[["id", "label"]][:NEW_LABELS].round(1), folder / "labels.csv")
    (folder / "data.toml").write_text(f'name = "data"\nsource = "{source}"\ntarget = "label"\nid = "id"\n')


def _costs(shape: Shape, folder: Path, source: str) -> dict[str, Cost]:
    def cost(line: str) -> Cost:
        return cost_of([*NOISEFILTER, *line.split()], folder)

    _write_dataset(shape, folder, source)
    table = f"{source} --target label --id id"
    costs = {"--help": cost("--help"), "scan": cost(f"scan {table}")}
    costs["run, in a new workspace"] = cost(f"run {table} --name data")
    costs["run"] = cost(f"run {table} --name other")
    cost("refresh data.toml")  # learns the file's stamp
    costs["refresh, unchanged"] = cost("refresh data.toml")
    costs[f"labels add, {NEW_LABELS:,} of them"] = cost("labels add data.toml labels.csv")
    refresh = cost_of([sys.executable, "-c", TIMING_THE_REPORT], folder)
    costs["the report, within a run"] = Cost(float(refresh.output.split()[0]), float("nan"), 0, "")
    costs["predict"] = cost(f"predict data {source} --out predictions.parquet")
    lines = {"runs": "runs", "explain": "explain data 7", "diff": "diff data~1 data", "verify": "verify data"}
    return costs | {name: cost(line) for name, line in lines.items()}


def commands() -> pd.DataFrame:
    with TemporaryDirectory() as small, TemporaryDirectory() as large:
        costs = {SMALL: _costs(SMALL, Path(small), "data.csv"), LARGE: _costs(LARGE, Path(large), "data.parquet")}
        importing = [sys.executable, "-c", "import sklearn, xgboost, pandas"]
        scanning = [*NOISEFILTER, "scan", "data.csv", "--target", "label", "--id", "id"]
        # In turns, so that a slow spell of the machine falls on both.
        turns = [[cost_of(each, Path(small)).seconds for each in (importing, scanning)] for _ in range(5)]
        imports, scan = map(median, zip(*turns, strict=True))
        costs[SMALL]["scan"] = costs[SMALL]["scan"]._replace(seconds=scan)
        stock = [sys.executable, "-P", Path(__file__).with_name("stock_run.py"), "data.csv"]
        warm_stock = [cost_of(stock, Path(small)).seconds for _ in range(2)][1]
    lines: dict[str, dict[str, Any]] = {name: {} for name in costs[SMALL]}
    for shape, each in costs.items():
        for name, cost in each.items():
            lines[name][f"{shape.rows:,} rows: seconds"] = f"{cost.seconds:.2f}"
            lines[name][f"{shape.rows:,} rows: GB"] = f"{cost.gigabytes:.1f}".replace("nan", "")
    table = pd.DataFrame(lines).T.assign(beside="")
    for name in ("--help", "scan"):
        table.loc[name, "beside"] = f"{costs[SMALL][name].seconds / imports:.2f} times the imports' {imports:.2f} s"
    detection = measured("cleanlab_numbers", LARGE).seconds
    table.loc["run", "beside"] = (
        f"{warm_stock / costs[SMALL]['run'].seconds:.1f} times faster than the stock tools' {warm_stock:.1f} s; "
        f"{detection / costs[LARGE]['run'].seconds:.1f} times faster than cleanlab's {detection:.0f} s"
    )
    return table
