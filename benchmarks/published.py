"""Our rows of the scoreboard that involve more than the filter: dropping alone, and the flow's verdict."""

from dataclasses import replace
from typing import Any

import numpy as np

from benchmarks.cases import Problem
from benchmarks.measuring import clean_error, measure
from benchmarks.peers import noise_filter
from noisefilter.evaluation.experiment import evaluate_models
from noisefilter.evaluation.filtering import score_rows
from noisefilter.evaluation.retraining import train_both
from noisefilter.evaluation.split import split_rows
from noisefilter.reading.dataset import Dataset
from noisefilter.settings import Settings


def measure_auto(problem: Problem) -> dict[str, Any]:
    proposal = noise_filter(problem, "auto")
    figures = measure(problem, proposal)
    if len(problem.y_test):
        unweighted = replace(proposal, weights=1.0 * (proposal.weights > 0))
        figures["error_unweighted"] = measure(problem, unweighted)["error"]
    return figures


def measure_verdict(problem: Problem, method: str = "auto") -> dict[str, Any]:
    """Take the noisy rows through the flow's steps, and test the two compared models on the clean rows."""
    settings = Settings(source="table", target="label", task=problem.coding.task, method=method)
    dataset = Dataset(settings, problem.X.assign(label=problem.y))
    split = split_rows(dataset)
    models = train_both(dataset, split.training, score_rows(dataset, split.training).select())
    evaluation = evaluate_models(dataset, split, models)
    truth = {}
    for name, model in (("before", models.before), ("after", models.after)):
        outputs = model.outputs(problem.X_test)
        # The training rows may lack a class or grade that the test rows have.
        codes = problem.coding.classes.get_indexer(model.coding.classes)
        if outputs.ndim == 2:
            outputs = np.eye(len(problem.coding.classes))[codes[outputs.argmax(axis=1)]]
        elif len(codes):
            outputs = codes[model.coding.nearest_code(outputs)]
        truth[f"true_{name}"] = clean_error(problem, outputs)
    return {"verdict": evaluation.comparison.verdict, "applied": evaluation.applied, "rows": len(problem.y), **truth}


def measure_shuffled(problem: Problem) -> dict[str, Any]:
    shuffled = problem.y.sample(frac=1, random_state=0).set_axis(problem.y.index)
    proposal = noise_filter(replace(problem, y=shuffled), "auto")
    return {"says_so": proposal.facts["noise_rate"] is None, "removed": float((proposal.weights == 0).mean())}
