"""`noisefilter scan`: decisions only, with no flow and no tracking."""

import json
from argparse import Namespace

import numpy as np

from noisefilter.cli.terminal import print_columns, print_summary
from noisefilter.cluster import on_cluster
from noisefilter.evaluation.filtering import decide_all_rows, score_rows
from noisefilter.evaluation.outcome import filter_facts
from noisefilter.reading.dataset import check_ids_and_labels
from noisefilter.reading.loading import load_dataset
from noisefilter.reading.writing import check_destination, check_fits_a_sheet, write_table
from noisefilter.report.wording import headline, summary_lines, top_suspects
from noisefilter.settings import Settings

SUSPECTS_SHOWN = 10


def execute(arguments: Namespace) -> None:
    settings = Settings.from_options(vars(arguments))
    if arguments.out:
        check_destination(arguments.out, settings.source)
    with on_cluster(settings.scheduler):
        dataset = load_dataset(settings)
        check_ids_and_labels(dataset)
        if arguments.out and arguments.out.suffix.lower() == ".xlsx":
            check_fits_a_sheet(len(dataset.table), 1)
        every_row = np.ones(len(dataset.table), dtype=bool)
        noise_filter = score_rows(dataset, every_row).select()
    decisions = decide_all_rows(dataset, ~every_row, noise_filter)
    if arguments.out:
        write_table(decisions, arguments.out)

    facts = filter_facts(dataset, noise_filter, decisions)
    if arguments.json:
        print(json.dumps(facts))
        return
    print_summary(headline(facts), summary_lines(facts))
    if len(suspects := top_suspects(decisions, SUSPECTS_SHOWN)):
        print("\nMost suspect rows:\n")
        print_columns([list(suspects.columns), *suspects.to_numpy().tolist()])
    print(
        f"\nEvery row's decision is in {arguments.out}."
        if arguments.out
        else "\nAdd --out FILE for every row's decision."
    )
