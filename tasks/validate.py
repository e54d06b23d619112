import logging
from pathlib import Path

from noisefilter.errors import InputError
from noisefilter.reading.dataset import Dataset
from noisefilter.tasks.step import step
from noisefilter.tracking.store import TrackedRun
from noisefilter.validation.checking import Validation, validate_dataset
from noisefilter.validation.profile import Profile

logger = logging.getLogger(__name__)


@step
def validate(dataset: Dataset, run: TrackedRun, accepted: Path | None = None) -> Validation:
    """Run the Great Expectations suite, store its result, and stop the run if it fails."""
    validation = validate_dataset(dataset, None if accepted is None else Profile.read(accepted))
    run.client.log_dict(run.run_id, validation.suite, "expectations.json")
    run.client.log_dict(run.run_id, validation.result, "validation.json")
    if validation.failures:
        raise InputError("\n  ".join(["The table failed validation.", *validation.failures]))
    logger.info("Validated: %d expectations met", len(validation.result["results"]))
    return validation
