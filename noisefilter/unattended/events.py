"""The Prefect events that start a refresh, and those that say how it went."""

import asyncio
from typing import Any

from prefect.events import Event, Resource, emit_event
from prefect.events.clients import get_events_client

from noisefilter.labels.ledger import Ledger

LABELS_ADDED = "noisefilter.labels.added"
RUN_COMPLETED = "noisefilter.run.completed"
RUN_FAILED = "noisefilter.run.failed"
MODEL_REJECTED = "noisefilter.model.rejected"
NOISE_JUMPED = "noisefilter.noise.jumped"
SECONDS_TO_DELIVER = 15


def resource_of(dataset: str) -> dict[str, str]:
    return {"prefect.resource.id": f"noisefilter.dataset.{dataset}", "prefect.resource.name": dataset}


def report_failure(dataset: str, message: str) -> None:
    emit_event(RUN_FAILED, resource_of(dataset), payload={"dataset": dataset, "message": message[:5000]})


def report_result(result: dict[str, Any], earlier_noise_rate: float | None, noise_jump: float) -> None:
    keys = ("dataset", "run_id", "model_version", "promoted", "verdict", "noise_rate")

    def emit(event: str, message: str) -> None:
        payload = {key: result[key] for key in keys} | {"message": message}
        emit_event(event, resource_of(result["dataset"]), payload=payload)

    promotion, rate = result["promotion"], result["noise_rate"]
    emit(RUN_COMPLETED, promotion["reason"])
    if promotion["outcome"] == "rejected":
        emit(MODEL_REJECTED, promotion["reason"])
    if earlier_noise_rate is None or (rate is None and result["method"] != "auto"):
        return
    if rate is None:
        emit(NOISE_JUMPED, f"The noise rate was {earlier_noise_rate:.1%}, and can no longer be estimated.")
    elif rate - earlier_noise_rate >= noise_jump:
        rose = "rose" if result["noise_is_proven"] else "may have risen"
        emit(NOISE_JUMPED, f"The noise rate {rose} from {earlier_noise_rate:.1%} to {rate:.1%}.")


def announce_labels(ledger: Ledger, dataset: str) -> bool:
    """Tell the server of entries that are new to it, and return whether it knows them now.

    Prefect's `emit_event` would lose the event in silence if the server were down.
    """
    if (revision := ledger.unannounced_revision()) is None:
        return True

    event = Event(event=LABELS_ADDED, resource=Resource(resource_of(dataset)), payload={"dataset": dataset})

    async def send() -> None:
        async with asyncio.timeout(SECONDS_TO_DELIVER), get_events_client(reconnection_attempts=0) as client:
            await client.emit(event)

    try:
        asyncio.run(send())
    except Exception:  # refused, timed out or not authorised: it is sent again later all the same
        return False
    ledger.mark_announced(revision)
    return True
