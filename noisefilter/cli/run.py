"""`noisefilter run`: the whole flow, on the embedded stores unless others are configured."""

import gc
import json
import logging
import shlex
from argparse import Namespace
from pathlib import Path
from typing import Any

from noisefilter.cli.terminal import print_summary
from noisefilter.errors import InputError
from noisefilter.settings import Settings
from noisefilter.workspace.launcher import prefect_api
from noisefilter.workspace.layout import Workspace

logger = logging.getLogger(__name__)
LARGEST_FILE_TO_TRY_FIRST = 20_000_000
TABLES = ("decisions", "cleaned")


def execute(arguments: Namespace) -> None:
    settings = Settings.from_options(vars(arguments))
    if not Path(settings.source).exists():
        raise InputError(f"There is no file {settings.source!r}.")
    report(run_flow(settings, Workspace.open(arguments.workspace)), arguments)


def run_flow(settings: Settings, workspace: Workspace) -> dict[str, Any]:
    logger.info(
        "Starting Prefect and MLflow%s", "" if workspace.mlflow_database.exists() else " (slower the first time)"
    )
    with prefect_api(workspace) as wait_for_server:
        # Collecting garbage while the libraries load costs a second and frees nothing.
        gc.disable()
        _fail_early(settings)
        from noisefilter.flows import filter_labels
        from noisefilter.tracking.store import open_store

        open_store(workspace)
        gc.freeze()
        gc.enable()
        wait_for_server()
        return filter_labels(settings, str(workspace.root))


def _fail_early(settings: Settings) -> None:
    """Report a mistyped name or too many classes now, rather than after the server has started."""
    from noisefilter.preparing.labels import LabelCoding
    from noisefilter.reading.dataset import load_dataset
    from noisefilter.scoring.methods import check_method
    from noisefilter.training.own_estimator import estimator_by_name

    check_method(settings.method)
    if settings.estimator is not None:
        estimator_by_name(settings.estimator, settings.estimator_params)
    if Path(settings.source).stat().st_size <= LARGEST_FILE_TO_TRY_FIRST:
        dataset = load_dataset(settings)
        if dataset.settings.order is None:  # validation says more about grades that the order lacks
            LabelCoding.learn(dataset.labels, settings.task)


def report(result: dict[str, Any], arguments: Namespace, *more_lines: tuple[str, str]) -> None:
    from noisefilter.report.wording import headline, summary_lines

    if arguments.json:
        print(json.dumps(result))
        return
    folder = Path(result["output_dir"])
    folder = folder.relative_to(Path.cwd()) if folder.is_relative_to(Path.cwd()) else folder
    where = "" if arguments.workspace == ".noisefilter" else f" --workspace {shlex.quote(arguments.workspace)}"
    next_steps = [
        ("", ""),
        ("Report", str(folder / "report.html")),
        ("Beside it", ", ".join(sorted(path.name for name in TABLES for path in folder.glob(f"{name}.*")))),
        ("Predict", f"noisefilter predict {result['dataset']} NEW_ROWS.csv{where}"),
        ("Browse runs", f"noisefilter ui{where}"),
    ]
    print_summary(headline(result), [*summary_lines(result), *more_lines, *next_steps])
