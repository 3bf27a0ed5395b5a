"""A study as the files of a run's folder."""

import errno
import json
import math
import tempfile
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from omegaconf import OmegaConf

from bapfate.app.provenance import Record
from bapfate.app.staging import writing
from bapfate.data.writing import write_csv
from bapfate.study import Study

DISK_FULL = (errno.ENOSPC, errno.EDQUOT)


def write_results(study: Study, record: Record, config: Mapping[str, Any], folder: Path) -> None:
    """If the disk is full the results go to the temporary folder, and the error says where."""
    try:
        _write(study, record, config, folder)
    except OSError as error:
        if error.errno not in DISK_FULL:
            raise
        refuge = Path(tempfile.gettempdir()) / f"bapfate-{record.name}"
        try:
            _write(study, record, config, refuge)
        except OSError:
            raise OSError(f"There is no space for {folder}. Free some and run this again.") from error
        raise OSError(f"There is no space for {folder}, so the results are in {refuge}.") from error


def _write(study: Study, record: Record, config: Mapping[str, Any], folder: Path) -> None:
    with writing(folder) as staging:
        record.save(staging)
        settings = OmegaConf.to_yaml(dict(config))
        (staging / "config.yaml").write_text(settings, encoding="utf-8")
        for stem, table in study.tables().items():
            write_csv(table, staging / f"{stem}.csv")
        if study.model is not None:
            study.model.save(staging / "model")
        summary = study.summary()
        if "report" in study.settings.steps:
            began = time.perf_counter()
            from bapfate.report import Provenance, write_report

            write_report(study, staging, Provenance(record.command, settings, record.versions))
            summary["seconds"] = {**summary["seconds"], "report": time.perf_counter() - began}
        summary |= {"command": record.command, "versions": record.versions}
        text = json.dumps(_without_nan(summary), indent=2, ensure_ascii=False)
        (staging / "summary.json").write_text(text + "\n", encoding="utf-8")


def _without_nan(value: Any) -> Any:
    """JSON has null, but neither NaN nor infinity."""
    if isinstance(value, Mapping):
        return {key: _without_nan(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_without_nan(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
