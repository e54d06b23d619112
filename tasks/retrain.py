import logging

from noisefilter.estimators.noise_filter import NoiseFilter
from noisefilter.evaluation.retraining import ModelPair, train_both
from noisefilter.evaluation.split import Split
from noisefilter.reading.dataset import Dataset
from noisefilter.tasks.step import step

logger = logging.getLogger(__name__)


@step
def retrain(dataset: Dataset, sides: Split, noise_filter: NoiseFilter) -> ModelPair:
    """Fit the learner on the training rows, with and without filtering."""
    logger.info("Training with and without filtering")
    return train_both(dataset, sides.training, noise_filter)
