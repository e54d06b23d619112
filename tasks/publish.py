import logging
from typing import Any

from noisefilter.evaluation.outcome import Outcome
from noisefilter.tasks.step import step
from noisefilter.tracking.publishing import publish_outcome
from noisefilter.tracking.store import TrackedRun
from noisefilter.validation.checking import Validation

logger = logging.getLogger(__name__)


@step
def publish(outcome: Outcome, validation: Validation, run: TrackedRun) -> dict[str, Any]:
    """Write the run's files, log them to MLflow, and register the model."""
    logger.info("Publishing")
    return publish_outcome(run, outcome, validation)
