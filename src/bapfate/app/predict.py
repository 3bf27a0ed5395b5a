"""`bapfate predict`: a run's model applied to new files."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from bapfate.app.config import saved_config
from bapfate.app.data_files import data_settings, require_writable, write_whole
from bapfate.data.names import counted
from bapfate.errors import InputError, require
from bapfate.model import Model, predict
from bapfate.model.prediction import INHERITED


def predict_files(run: Path, sources: Sequence[str], to: Path) -> str:
    require((run / "config.yaml").is_file(), f"{run} is not the folder of a run. Name one, then the files.")
    require((run / "model").is_dir(), f"{run} holds no model. Run the study with model among its steps.")
    settings = data_settings(sources)
    require(settings.path, "Name the file to predict for, after the run's folder.")
    require_writable(to, settings)
    keys = {key: value for key, value in asdict(settings).items() if value is not None and key != "source"}
    study = saved_config(run / "config.yaml")["data"]
    inherited = {key: study[key] for key in INHERITED if study.get(key) is not None and key not in keys}
    model = Model.load(run / "model")
    try:
        prediction = predict(model, keys.pop("path"), **inherited | keys)
    except InputError as error:
        # Nothing is downloaded unasked, so that key is not handed on.
        if study.get("weather") and not settings.weather:
            raise InputError(
                f"{error} The study fetched its weather with data.weather={study['weather']}."
            ) from None
        raise
    write_whole(prediction.table, to)
    count = prediction.table["predicted"].count()
    return "\n".join(
        [
            *(f"As in the study, data.{key}={value}." for key, value in inherited.items()),
            *prediction.notes,
            f"Wrote {counted(count, 'prediction')} of {model.target.name} to {to}",
        ]
    )
