import socket
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from bapfate.app.mlflow.store import open_store
from tests.app.workspace import CHECKOUT, TINY


def test_help_shows_examples_without_loading_any_library():
    command = [sys.executable, "-X", "importtime", "-m", "src.run", "--help"]
    ending = subprocess.run(command, cwd=CHECKOUT, capture_output=True, text=True, check=True)
    assert "bapfate data.path=station.csv out=results" in ending.stdout
    imported = {line.rpartition("|")[2].strip() for line in ending.stderr.splitlines()}
    assert "bapfate.app.cli" in imported
    assert not imported & {"numpy", "pandas", "hydra", "mlflow"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("sed=1", "Did you mean seed?"),
        ("+sed=1", "Did you mean seed?"),
        ("budget=9", "Did you mean search.budget?"),
        ("data.traget=bap", "Did you mean data.target?"),
        ("serch.budget=9 -m seed=0,1", "Did you mean search.budget?"),
        ("algo=psoo", "Did you mean 'pso'?"),
        ("algo=pso,gaa -m", "Did you mean 'ga'?"),
        ("steps=[modle]", "Did you mean 'model'?"),
        ("split=0.3", "takes a name"),
        ("search=9", "group of settings"),
        ("seed=abc", "seed=abc cannot be used: it should be a valid integer"),
        ("seed=true", "seed=True cannot be used"),
        ("seed=range(20", "should be a valid integer"),
        ("search.budget=2.5", "search.budget=2.5 cannot be used"),
        ("search.budget=0", "search.budget"),
        ("workers=0", "workers"),
        ("cold_months=winter", "cold_months=winter cannot be used: it should be a list"),
        ("seed=${nothing}", "seed: Interpolation key 'nothing' not found"),
        ("seed=0,1", "Add -m"),
        ("station.csv", "write data.path=station.csv"),
        ("data=station.csv", "write data.path=FILE"),
        ("comapre", "Did you mean `bapfate compare`?"),
        ("data.path=absent.csv", "absent.csv: no such file"),
        ("data.path=station.csv data.target=pm1", "pm10"),
        ("data.path=constant.csv", "bap"),
        ("data.path=few.csv", "few"),
        ("data.path=station.csv out=mlruns", "left alone"),
        ("-m seed=0,1 hydra/launcher=slurm", "set MLFLOW_TRACKING_URI"),
        ("-cd empty", "config.yaml holds no settings"),
        ("-cd broken", "config.yaml cannot be read"),
        ("data.units={bap", "data.units"),
        ("-cd absent", "no folder absent"),
        ("inspect station.csv --to station.csv", "the file being read"),
        ("inspect station.csv target=pm10", "Try data.target"),
        ("predict mlruns new.csv --to out.csv", "not the folder of a run"),
        ("track mlruns", "not the folder of a run"),
    ],
)
def test_bad_input_gets_a_short_message_and_leaves_nothing(bapfate, project, arguments, message):
    station = pd.read_csv("station.csv")
    station.assign(bap=1.0).to_csv("constant.csv", index=False)
    station[:5].to_csv("few.csv", index=False)
    for name, text in (("empty", ""), ("broken", "data: [")):
        Path(name).mkdir()
        Path(name, "config.yaml").write_text(text)
    before = set(project.iterdir())
    ending = bapfate(*arguments.split())
    assert ending.status == 2
    assert message in ending.err
    assert len(ending.err.splitlines()) <= 3
    assert set(project.iterdir()) == before
    with open_store() as store:
        assert [experiment.name for experiment in store.client.search_experiments()] == ["Default"]


def test_a_users_own_configs_come_first(bapfate):
    Path("mine/algo").mkdir(parents=True)
    Path("mine/algo/hsa_sca.yaml").write_text("name: hsa_sca\noptions: {pairwise: true}\n")
    Path("mine/study.yaml").write_text("defaults: [config, _self_]\nseed: 7\n")
    assert bapfate("-cd", "mine", *TINY, "-cn", "study", "out=results", "tracking.enabled=false").status == 0
    settings = Path("results/config.yaml").read_text()
    assert "pairwise: true" in settings
    assert "seed: 7" in settings


def test_ui_refuses_a_port_in_use(bapfate):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        ending = bapfate("ui", "--port", str(listener.getsockname()[1]))
    assert ending.status == 2
    assert "in use" in ending.err
