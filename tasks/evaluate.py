import logging

from noisefilter.evaluation.experiment import Evaluation, evaluate_models
from noisefilter.evaluation.retraining import ModelPair
from noisefilter.evaluation.split import Split
from noisefilter.reading.dataset import Dataset
from noisefilter.tasks.step import step

logger = logging.getLogger(__name__)


@step
def evaluate(dataset: Dataset, sides: Split, models: ModelPair) -> Evaluation:
    """Compare the two models on untouched rows, and decide whether to apply the filtering."""
    logger.info("Comparing the two models")
    return evaluate_models(dataset, sides, models)
