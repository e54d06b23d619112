import logging

from noisefilter.evaluation.split import Split
from noisefilter.reading.dataset import Dataset
from noisefilter.tasks.step import step
from noisefilter.workspace.assignments import remembered_split
from noisefilter.workspace.layout import Workspace

logger = logging.getLogger(__name__)


@step
def split(dataset: Dataset, workspace: Workspace) -> Split:
    """Hold rows out for the comparison."""
    sides = remembered_split(dataset, workspace)
    logger.info("Held out %s rows", f"{sides.held_out.sum():,}")
    return sides
