"""`bapfate ui`: MLflow's own UI, kept small and on loopback."""

import os
import socket
import subprocess
import sys

from bapfate.app.mlflow.store import open_store, server_address
from bapfate.errors import InputError, require

HOST = "127.0.0.1"


def serve(port: int) -> int:
    if address := server_address():
        print(f"MLFLOW_TRACKING_URI names a server, which has a UI of its own: {address}")
        return 0
    _require_free(port)
    with open_store() as store:
        store.close_abandoned()
        latest = next(store.studies(), None)
    # MLflow's front page is about language models, so the link goes straight to the runs.
    page = f"#/experiments/{latest.info.experiment_id}/runs?workflowType=machine_learning" if latest else ""
    print(f"MLflow UI: http://{HOST}:{port}/{page}\nReady in a few seconds. Ctrl-C stops it.")
    print('If it shows traces, choose "Model training" at the top left; the browser remembers.', flush=True)
    # MLflow's defaults start sixteen processes and take 3 GB.
    command = [sys.executable, "-m", "mlflow", "ui", "--host", HOST, "--port", str(port), "--workers", "1"]
    environment = os.environ | {
        "MLFLOW_BACKEND_STORE_URI": store.uri,
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
        "MLFLOW_ENABLE_AI_GATEWAY": "false",
    }
    with subprocess.Popen([*command, "--uvicorn-opts", "--log-level warning"], env=environment) as server:
        try:
            return server.wait()
        except KeyboardInterrupt:
            server.terminate()
            server.wait()
            return 0


def _require_free(port: int) -> None:
    require(0 < port < 65536, f"--port: give a number from 1 to 65535, not {port}.")
    try:
        socket.create_server((HOST, port)).close()
    except OSError as error:
        raise InputError(f"Port {port} is in use or reserved. Try `bapfate ui --port {port + 1}`.") from error
