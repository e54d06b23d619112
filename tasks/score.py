import logging

from noisefilter.estimators.noise_filter import NoiseFilter
from noisefilter.evaluation.filtering import score_rows
from noisefilter.evaluation.split import Split
from noisefilter.reading.dataset import Dataset
from noisefilter.tasks.step import step

logger = logging.getLogger(__name__)


@step
def score(dataset: Dataset, sides: Split) -> NoiseFilter:
    """Estimate the noise of each training row."""
    logger.info("Scoring %s rows", f"{sides.training.sum():,}")
    return score_rows(dataset, sides.training)
