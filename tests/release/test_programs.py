"""A program that follows the first release's manual keeps working."""

import re
from importlib import import_module
from pathlib import Path

import pytest

from tests.app.workspace import write_stations

DOCUMENTED = {
    "bapfate.data": "read read_measurements inspect Samples Measurements DataSettings",
    "bapfate.data.simulated": "simulate_daily simulate_monthly",
    "bapfate.describe": "describe DescribeSettings",
    "bapfate.errors": "InputError",
    "bapfate.explain": "explain ExplainSettings",
    "bapfate.model": "validate fit Model ModelSettings",
    "bapfate.rules": "find_rules mine RuleSettings",
    "bapfate.search": "HSASCASampler minimise SearchSettings",
    "bapfate.stats.splits": "SplitSettings",
    "bapfate.study": "run_study StudySettings",
}


def test_the_programs_run(tmp_path, monkeypatch):
    text = Path(__file__).with_name("programs.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    write_stations(tmp_path)
    made = {}
    for program in re.findall(r"^```python\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
        exec(program, made)
    assert made["validation"].metrics["r2"] > 0.5
    predicted = made["model"].forecast(made["new"])["predicted"].to_numpy()
    assert made["model"].contributions(made["new"]).sum(axis=1).to_numpy() == pytest.approx(
        predicted, rel=1e-3
    )
    assert Path("levels/report.html").is_file()


@pytest.mark.parametrize("module", DOCUMENTED)
def test_the_documented_names_are_where_they_were(module):
    assert [name for name in DOCUMENTED[module].split() if not hasattr(import_module(module), name)] == []
