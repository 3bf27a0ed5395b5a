"""What a notebook gets from `import bapfate`."""

import subprocess
import sys
from dataclasses import replace

import pandas as pd
import pytest
from matplotlib.figure import Figure

import bapfate
from bapfate.app.config import compose
from bapfate.app.settings import job_settings
from bapfate.errors import InputError
from bapfate.study import StudySettings
from tests.app.workspace import write_stations

QUICK = {"population": 3, "budget": 6, "folds": 2, "workers": 1}


@pytest.fixture(scope="module")
def station(tmp_path_factory):
    folder = tmp_path_factory.mktemp("station")
    write_stations(folder)
    return folder / "station.csv"


@pytest.fixture(scope="module")
def study(station):
    return bapfate.run_study(pd.read_csv(station), refits=3, **QUICK)


def test_importing_the_package_loads_no_library():
    code = "import sys, bapfate; print(bapfate.__version__, {'numpy', 'hydra', 'mlflow'} & set(sys.modules))"
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert printed == f"{bapfate.__version__} set()\n"


def test_a_path_a_frame_and_samples_give_one_study(station):
    sources = station, str(station), pd.read_csv(station), bapfate.read(station)
    means = [bapfate.run_study(one, steps=["describe"]).tables()["annual_means"]["mean"] for one in sources]
    assert all(one.equals(means[0]) for one in means)


@pytest.mark.parametrize(
    ("keys", "overrides"),
    [
        ({"space": "paper", "algo": "pso", "budget": 7}, ["space=paper", "algo=pso", "search.budget=7"]),
        ({"experiment": "kyoto", "rules": {"levels": 4}}, ["experiment=kyoto", "rules.levels=4"]),
        ({"split": "random", "seed": 3, "dpi": 100}, ["split=random", "seed=3", "report.dpi=100"]),
    ],
)
def test_keywords_mean_what_they_mean_on_the_command_line(station, keys, overrides):
    settings = bapfate.run_study(station, steps=["describe"], **keys).settings
    assert settings == job_settings(compose([*overrides, "steps=[describe]"])).study


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"budgte": 5}, "budget"),
        ({"algo": "hsa"}, "hsa_sca"),
        ({"budget": 0}, "search.budget"),
        ({"weather": ["temp"]}, "Name its group"),
        ({"labels": {"pm11": "dust"}}, "pm10"),
        ({"settings": StudySettings(), "seed": 1}, "not both"),
    ],
)
def test_a_wrong_keyword_is_named(station, keys, message):
    with pytest.raises(InputError, match=message):
        bapfate.run_study(station, **keys)


def test_data_keys_reach_the_reader(station):
    assert bapfate.run_study(station, steps="describe", target="pm10").samples.target == "pm10"
    with pytest.raises(InputError, match="read already"):
        bapfate.run_study(bapfate.read(station), target="pm10")


def test_every_result_is_brief_at_a_prompt_and_shows_itself_in_a_notebook(study):
    parts = study.samples, study.description, study.validation, study.model, study.explanation, study.rules
    for part in (study, *parts, study.outlook):
        assert len(repr(part)) < 300
        assert 50 < len(part._repr_html_()) < 100_000
    assert "How high is it?" in study._repr_html_()


def test_names_stay_text_in_a_notebook(station):
    frame = pd.read_csv(station).rename(columns={"no2": "<i>x</i>"})
    found = bapfate.run_study(frame, steps=["rules"], predictors=["<i>x</i>"], labels={"bap": "<i>y</i>"})
    assert not any("<i>" in part._repr_html_() for part in (found, found.samples, found.rules))


def test_a_figure_comes_at_the_size_and_under_the_names_asked_for(study):
    figure = study.figure("time_series", columns=1, labels={"bap": "бензопирен"})
    assert isinstance(figure, Figure)
    assert figure.get_figwidth() == 3.5
    assert "ензопирен" in figure.axes[0].get_ylabel()
    assert "B[a]P" in study.figure("time_series").axes[0].get_ylabel()
    with pytest.raises(InputError, match="time_series"):
        study.figure("timeseries")


def test_a_report_from_python_has_the_tables_that_it_links_to(study, tmp_path):
    described = replace(study, validation=None, model=None, explanation=None, rules=None, agreement=None)
    assert 'href="annual_means.csv"' in described.write_report(tmp_path).read_text(encoding="utf-8")
    assert (tmp_path / "annual_means.csv").is_file()
