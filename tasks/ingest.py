import logging

from noisefilter.reading.dataset import Dataset, load_dataset
from noisefilter.settings import Settings
from noisefilter.tasks.step import step
from noisefilter.tracking.records import log_dataset
from noisefilter.tracking.store import TrackedRun

logger = logging.getLogger(__name__)


@step
def ingest(settings: Settings, run: TrackedRun) -> Dataset:
    """Read the source, and log its digest."""
    dataset = load_dataset(settings)
    logger.info("Read %s rows and %d columns", f"{len(dataset.table):,}", dataset.table.shape[1])
    log_dataset(run, dataset)
    return dataset
