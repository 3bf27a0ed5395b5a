import numpy as np
import pandas as pd
import pytest
import yaml
from numpy.testing import assert_allclose

from bapfate.app.data_files import inspect_files
from bapfate.app.predict import predict_files
from bapfate.app.staging import writing
from bapfate.data import read, read_measurements
from bapfate.errors import InputError
from bapfate.model import ModelSettings, fit
from bapfate.search import SearchSettings


def test_a_short_daily_file_is_read_as_the_pooled_study_was(tmp_path, write):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"date": pd.date_range("2020-01-06", periods=280), "NO": rng.integers(0, 30, 280)})
    table["rain (mm)"], table["pm10"] = rng.random(280), rng.lognormal(3, 0.5, 280)
    table["bap"] = table["pm10"].groupby(table.index // 7).transform("mean") / 10
    model = fit(read(table), ModelSettings(search=SearchSettings(algorithm="untuned")), workers=1)
    model.save(tmp_path / "model")
    write(yaml.safe_dump({"data": {"missing": [777], "date_order": "dmy"}}), "config.yaml")

    new = write("Date;PM10;rain (mm);no\n1/2/2021;777;0;4\n2/2/2021;20,5;0;5\n3/2/2021;30;0;6", "new.csv")
    said = predict_files(tmp_path, [str(new)], tmp_path / "out.csv")
    meant = pd.DataFrame({"date": pd.date_range("2021-02-01", periods=3), "pm10": [None, 20.5, 30]})
    meant = read_measurements(meant.assign(**{"rain (mm/day)": 0, "NO": [4, 5, 6]}), predictors="NO")
    assert_allclose(pd.read_csv(tmp_path / "out.csv")["predicted"], model.predict(meant))
    assert "data.date_order=dmy" in said


def test_the_results_of_a_run_are_not_overwritten(tmp_path, write, daily):
    run, source = tmp_path / "results", [str(write(daily))]
    with writing(run) as staging:
        (staging / "samples.csv").write_text("kept")
    with pytest.raises(InputError, match="one of a run's results"):
        inspect_files(source, run / "samples.csv")
    assert (run / "samples.csv").read_text() == "kept"
    for _ in range(2):
        assert "Wrote 70 samples" in inspect_files(source, run / "mine.csv")
