"""A study as the files of a run's folder."""

import errno
import json
import logging
import math
import tempfile
import time
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from bapfate.app.config import to_yaml
from bapfate.app.provenance import Record
from bapfate.app.pyfunc import write_mlflow_files
from bapfate.app.staging import writing
from bapfate.data import DataSettings
from bapfate.data.writing import write_csv
from bapfate.errors import InputError
from bapfate.study import Study

log = logging.getLogger(__name__)


def write_results(study: Study, record: Record, config: Mapping[str, Any], folder: Path) -> str | None:
    """Returns why the report is missing, if it failed.

    If the disk is full the results go to the temporary folder, and the error says where. If that is full
    too, the report, which is most of their size, is given up.
    """
    refuge = Path(tempfile.gettempdir()) / f"bapfate-{record.name}"
    for place, failure in ((folder, None), (refuge, None), (folder, "There is no space for the report.")):
        try:
            failure = _write(study, record, config, place, failure)
        except OSError as error:
            if not _is_disk_full(error):
                raise
        else:
            if place == refuge:
                raise OSError(f"There is no space for {folder}, so the results are in {refuge}.")
            return failure
    raise OSError(f"There is no space for {folder}. Free some and run this again.")


def _write(
    study: Study, record: Record, config: Mapping[str, Any], folder: Path, failure: str | None
) -> str | None:
    with writing(folder) as staging:
        for name, text in {"config.yaml": to_yaml(config), **study.documents()}.items():
            (staging / name).write_text(text, encoding="utf-8")
        for stem, table in study.tables().items():
            write_csv(table, staging / f"{stem}.csv")
        if study.model is not None:
            study.model.save(staging / "model")
            write_mlflow_files(
                staging / "model", study.model, DataSettings(**config["data"]), record.versions
            )
        summary: dict[str, Any] = study.summary() | {"command": record.command, "versions": record.versions}
        if "report" in study.settings.steps and not failure:
            began = time.perf_counter()
            failure = _write_report(study, record, config, staging)
            summary["seconds"] = {**summary["seconds"], "report": time.perf_counter() - began}
        text = json.dumps(_without_nan(summary), indent=2, ensure_ascii=False)
        (staging / "summary.json").write_text(text + "\n", encoding="utf-8")
        # Under another fingerprint, a resumed sweep does not take the job for done.
        incomplete = replace(record, fingerprint=f"{record.fingerprint}-incomplete")
        (incomplete if failure or study.crashed else record).save(staging)
    return failure


def _write_report(study: Study, record: Record, config: Mapping[str, Any], folder: Path) -> str | None:
    try:
        from bapfate.report import Provenance, write_report

        provenance = Provenance(record.command, to_yaml(config), record.versions)
        write_report(study, folder, provenance, in_run_folder=True)
    except Exception as error:
        if _is_disk_full(error):
            raise
        if not isinstance(error, InputError):
            log.exception("The report failed, which is a fault of bapfate's.")
        return f"The report could not be made: {error}"
    return None


def _is_disk_full(error: Exception) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)


def _without_nan(value: Any) -> Any:
    """JSON has null, but neither NaN nor infinity."""
    if isinstance(value, Mapping):
        return {key: _without_nan(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_without_nan(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
