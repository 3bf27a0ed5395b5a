"""`bapfate redraw`: a finished run's report and figures again, at another size or under other names."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from bapfate.app.config import compose, saved_config, to_yaml
from bapfate.app.provenance import Record
from bapfate.app.quoting import quote_override
from bapfate.app.settings import build
from bapfate.app.staging import claimed, own_files, require_replaceable, writing
from bapfate.errors import require
from bapfate.report import stored_page
from bapfate.report.fonts import require_font
from bapfate.report.page import FILE, write_page
from bapfate.report_settings import ReportSettings


def redraw(folder: Path, overrides: Sequence[str]) -> str:
    """The keys that are not given stay as the run, or the last redrawing, had them."""
    Record.load(folder)
    require_replaceable(folder)
    keys = [override.lstrip("+").partition("=")[0].split(".") for override in overrides]
    for key in keys:
        require(key[0] == "report" and key[1:], f"Only report.* settings apply here, not {'.'.join(key)}.")
    given = compose([quote_override(override, sweep=False) for override in overrides])["report"]
    config = saved_config(folder / "config.yaml")
    config["report"] |= {key[1]: given[key[1]] for key in keys}
    settings = build(ReportSettings, "report.", config["report"])
    require_font(settings.font)
    with claimed(folder), writing(folder) as staging:
        page = stored_page.load(folder, settings.labels)
        for name in (path.relative_to(folder) for path in own_files(folder)):
            if name.parts[0] not in ("figures", FILE):
                (staging / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(folder / name, staging / name)
        (staging / "config.yaml").write_text(to_yaml(config), encoding="utf-8")
        write_page(page, staging / FILE, settings)
    return f"Redrew {len(page.charts)} figures.\nResults: {folder / FILE}"
