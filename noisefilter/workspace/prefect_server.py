"""A Prefect server for the length of one command. Run as `python -m noisefilter.workspace.prefect_server PORT`.

Prefect's own temporary server starts only after the imports, takes the terminal's Ctrl-C before its client does, and
outlives a killed client. This one starts beside the imports and exits when its standard input closes.
"""

import gc
import os
import sys
import threading


def _exit_with_parent() -> None:
    sys.stdin.buffer.read()
    os._exit(0)


def serve(port: int) -> None:
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    gc.disable()
    import uvicorn
    from prefect.server.api.server import create_app

    app = create_app(ephemeral=True, final=True)
    gc.freeze()
    gc.enable()
    uvicorn.run(app, host="127.0.0.1", port=port, log_level="warning")


if __name__ == "__main__":
    serve(int(sys.argv[1]))
