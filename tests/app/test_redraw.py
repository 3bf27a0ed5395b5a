import gzip
import re
from pathlib import Path

import pytest
from PIL import Image

from bapfate.errors import InputError
from bapfate.report import stored_page

RUN = ("data.path=station.csv", "steps=[describe,rules,report]", "workers=1", "tracking.enabled=false")
SMALL = ("report.formats=[png]", "report.dpi=72")


def page(folder):
    html = Path(folder, "report.html").read_text(encoding="utf-8")
    return re.sub(r"<pre>.*?</pre>", "", html, flags=re.DOTALL)


def test_a_redrawn_run_is_the_run_that_those_keys_would_have_given(bapfate):
    keys = ("report.columns=1", 'report.labels={pm10:"pył <b>",temp:temperatura}')
    assert bapfate(*RUN, *SMALL, "out=first").status == 0
    assert bapfate(*RUN, *SMALL, *keys, "out=direct").status == 0
    Path("first/figures/mine.txt").write_text("kept")
    tables = {path: path.read_bytes() for path in Path("first").glob("*.csv")}
    assert bapfate("redraw", "first", *keys).status == 0
    assert page("first") == page("direct")
    assert "pył &lt;b&gt;" in page("first")
    assert Image.open("first/figures/time_series.png").width == 3.5 * 72
    assert tables == {path: path.read_bytes() for path in Path("first").glob("*.csv")}
    assert Path("first/figures/mine.txt").read_text() == "kept"

    for wrong, named in (
        ("report.font=Nonesuch", "DejaVu"),
        ("seed=1", "report.*"),
        ("report.labels={x:y}", "'x'"),
    ):
        ending = bapfate("redraw", "first", wrong)
        assert (ending.status, named in ending.err) == (2, True)
    assert page("first") == page("direct")

    stored = Path("first", stored_page.FILE)
    text = gzip.decompress(stored.read_bytes()).decode()
    stored.write_bytes(gzip.compress(re.sub(r"bapfate\.report\.charts\.\w+:\w+", "os:getcwd", text).encode()))
    with pytest.raises(InputError, match="damaged"):
        stored_page.load(Path("first"), None)


def test_a_run_without_a_report_is_told_how_to_get_one(bapfate):
    assert bapfate(*RUN, "steps=[describe]", "out=bare").status == 0
    ending = bapfate("redraw", "bare")
    assert (ending.status, "-cd bare" in ending.err) == (2, True)
