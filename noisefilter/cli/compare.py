"""`noisefilter compare`: rank several methods on one table."""

import json
from argparse import Namespace
from typing import Any

from noisefilter.cli.flow_running import running_flows
from noisefilter.cli.run import is_quick_to_try, workspace_option
from noisefilter.cli.terminal import print_columns, print_summary
from noisefilter.comparing.plan import Plan
from noisefilter.settings import Settings, checked_scheduler
from noisefilter.sources.fetching import files_on_this_machine
from noisefilter.workspace.layout import Workspace


def execute(arguments: Namespace) -> None:
    options = dict(vars(arguments))
    plan = Plan.from_options(options)
    options.pop("method_params", None)
    if rule := options.pop("negative_weights", None):
        plan.method_params.setdefault("denoise", {})["negative_weights"] = rule
    scheduler = checked_scheduler(options.pop("scheduler", None))
    settings = Settings.from_options(options)
    files = files_on_this_machine(settings)  # a mistyped path must not leave a workspace behind

    def fail_early() -> None:
        from noisefilter.comparing.entrants import check_names, check_tasks
        from noisefilter.reading.loading import load_dataset
        from noisefilter.reading.writing import check_destination

        check_names(plan)
        if arguments.out:
            check_destination(arguments.out, *(file.path for file in files or ()), *filter(None, [settings.test]))
        if is_quick_to_try(files):
            dataset = load_dataset(settings, files)
            if dataset.settings.order is None:  # validation says more about grades that the order lacks
                check_tasks(plan, dataset.coding)

    workspace = Workspace.open(arguments.workspace)
    with running_flows(workspace, meanwhile=fail_early):
        from noisefilter.flows.comparing import compare_methods

        result = compare_methods(settings, plan, str(workspace.root), scheduler)
    _report(result, arguments)


def _report(result: dict[str, Any], arguments: Namespace) -> None:
    import pandas as pd

    from noisefilter.comparing.wording import headline, summary_lines, table_rows
    from noisefilter.reading.writing import write_table

    if arguments.out:
        write_table(pd.DataFrame(result["ranking"]), arguments.out)
    if arguments.json:
        print(json.dumps(result))
        return
    browse = f"noisefilter ui{workspace_option(arguments)}, in the experiment {result['experiment']}"
    print_summary(headline(result), [*summary_lines(result), ("Browse runs", browse), ("", "")])
    print_columns(table_rows(result))
    print("\n  * not clearly behind the first")
