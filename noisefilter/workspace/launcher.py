"""Start and stop the embedded Prefect server. Imports nothing heavy, so that the server gets a head start."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from noisefilter.telemetry import switch_off_telemetry
from noisefilter.workspace.layout import Workspace

START_TIMEOUT_SECONDS = 300


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until_listening(process: subprocess.Popen[bytes], port: int, failure: str) -> None:
    deadline = time.monotonic() + START_TIMEOUT_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.05)
    raise RuntimeError(failure)


@contextmanager
def prefect_api(workspace: Workspace) -> Iterator[Callable[[], None]]:
    """Point Prefect at PREFECT_API_URL, or else at a new server in the workspace. Enter before importing Prefect.

    Yields a function that waits until the server answers.
    """
    switch_off_telemetry()
    # The command prints its own progress and errors; Prefect's log still goes to its server.
    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
    if os.environ.get("PREFECT_API_URL"):
        yield lambda: None
        return

    port = free_port()
    workspace.prefect_home.mkdir(exist_ok=True)
    os.environ.update(
        PREFECT_HOME=str(workspace.prefect_home),
        PREFECT_API_URL=f"http://127.0.0.1:{port}/api",
        PREFECT_API_BLOCKS_REGISTER_ON_START="false",
        NO_PROXY=",".join(filter(None, [os.environ.get("no_proxy") or os.environ.get("NO_PROXY"), "127.0.0.1"])),
    )
    os.environ["no_proxy"] = os.environ["NO_PROXY"]
    log_path = workspace.prefect_home / "server.log"
    # Two servers must not create the database at once.
    starting = workspace.lock("prefect")
    starting.acquire()
    with log_path.open("ab") as log:
        command = [sys.executable, "-P", "-m", "noisefilter.workspace.prefect_server", str(port)]
        server = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=log, stderr=log, start_new_session=True)

    def wait() -> None:
        wait_until_listening(server, port, f"The embedded Prefect server did not start. See {log_path}.")
        starting.release()

    try:
        yield wait
    finally:
        try:
            if not starting.is_locked:
                _send_queued_records()
        finally:
            server.kill()
            server.communicate()
            starting.release()


def _send_queued_records() -> None:
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker

    EventsWorker.drain_all(timeout=5)
    APILogWorker.drain_all(timeout=5)
