"""`noisefilter run`: the whole flow, on the embedded stores unless others are configured."""

import json
import shlex
from argparse import Namespace
from pathlib import Path
from typing import Any

from noisefilter.cli.flow_running import running_flows
from noisefilter.cli.terminal import print_summary
from noisefilter.settings import Settings
from noisefilter.sources.fetching import files_on_this_machine
from noisefilter.sources.listing import SourceFile
from noisefilter.workspace.layout import Workspace

LARGEST_SOURCE_TO_TRY_FIRST = 20_000_000
TABLES = ("decisions", "cleaned")


def execute(arguments: Namespace) -> None:
    settings = Settings.from_options(vars(arguments))
    files_on_this_machine(settings)  # a mistyped path must not leave a workspace behind
    report(run_flow(settings, Workspace.open(arguments.workspace)), arguments)


def run_flow(settings: Settings, workspace: Workspace) -> dict[str, Any]:
    with running_flows(workspace, meanwhile=lambda: _fail_early(settings, workspace)):
        from noisefilter.flows import filter_labels

        return filter_labels(settings, str(workspace.root))


def _fail_early(settings: Settings, workspace: Workspace) -> None:
    """Report a mistyped name or too many classes now, rather than after the server has started."""
    from noisefilter.labels.ledger import Ledger
    from noisefilter.preparing.labels import LabelCoding
    from noisefilter.reading.loading import load_dataset
    from noisefilter.scoring.methods import check_method
    from noisefilter.training.own_estimator import estimator_by_name

    check_method(settings.method, settings.method_params)
    if settings.estimator is not None:
        estimator_by_name(settings.estimator, settings.estimator_params)
    files = files_on_this_machine(settings)
    if settings.scheduler is None and is_quick_to_try(files):
        dataset = load_dataset(settings, files)
        # Validation says more about grades that the order lacks, and added labels may be all the labels there are.
        if dataset.settings.order is None and not Ledger.of(workspace, settings.dataset_name).revision():
            LabelCoding.learn(dataset.labels, settings.task)


def is_quick_to_try(files: list[SourceFile] | None) -> bool:
    return files is not None and sum(file.path.stat().st_size for file in files) <= LARGEST_SOURCE_TO_TRY_FIRST


def workspace_option(arguments: Namespace) -> str:
    """For the end of a command that is suggested to the user."""
    return "" if arguments.workspace == ".noisefilter" else f" --workspace {shlex.quote(arguments.workspace)}"


def report(result: dict[str, Any], arguments: Namespace, *more_lines: tuple[str, str]) -> None:
    from noisefilter.report.wording import headline, summary_lines

    if arguments.json:
        print(json.dumps(result))
        return
    folder = Path(result["output_dir"])
    folder = folder.relative_to(Path.cwd()) if folder.is_relative_to(Path.cwd()) else folder
    where = workspace_option(arguments)
    promote = f"noisefilter promote {result['dataset']} {result['model_version']}{where}"
    next_steps = [
        ("", ""),
        *([("Use it anyway", promote)] if result["promotion"]["outcome"] == "rejected" else []),
        ("Report", str(folder / "report.html")),
        ("Beside it", ", ".join(sorted(path.name for name in TABLES for path in folder.glob(f"{name}.*")))),
        ("Predict", f"noisefilter predict {result['dataset']} NEW_ROWS.csv{where}"),
        ("Browse runs", f"noisefilter ui{where}"),
    ]
    print_summary(headline(result), [*summary_lines(result), *more_lines, *next_steps])
