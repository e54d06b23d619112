"""What all the tasks share."""

from prefect import task
from prefect.cache_policies import NO_CACHE

# Steps pass tables to each other in memory. Prefect's defaults would hash every one of them on every call.
step = task(cache_policy=NO_CACHE, persist_result=False)
