import logging

import pandas as pd

from noisefilter.estimators.noise_filter import NoiseFilter
from noisefilter.evaluation.filtering import decide_all_rows
from noisefilter.evaluation.split import Split
from noisefilter.reading.dataset import Dataset
from noisefilter.tasks.step import step

logger = logging.getLogger(__name__)


@step
def select(dataset: Dataset, sides: Split, scored: NoiseFilter) -> tuple[NoiseFilter, pd.DataFrame]:
    """Let OSS choose rho*, and decide on every row, the held-out ones included."""
    noise_filter = scored.select()
    logger.info("Selected rho* = %.3f", noise_filter.rho_star_)
    return noise_filter, decide_all_rows(dataset, sides.held_out, noise_filter)
