import re
from dataclasses import fields, replace

import pytest

from bapfate.app.config import CONF, compose, flatten
from bapfate.app.job import share_of_cores
from bapfate.app.settings import JobSettings, TrackingSettings, job_settings
from bapfate.data import DataSettings
from bapfate.study import StudySettings
from tests.app.workspace import CHECKOUT

OPTIONS = sorted(f"{path.parent.name}={path.stem}" for path in CONF.glob("*/*.yaml"))


def plain(value):
    """Settings as nested dictionaries, in which a list equals a tuple."""
    if hasattr(value, "__dataclass_fields__"):
        return {field.name: plain(getattr(value, field.name)) for field in fields(value)}
    return list(value) if isinstance(value, tuple) else value


def test_the_yaml_defaults_are_the_librarys_defaults():
    settings = job_settings(compose([]))
    # conf/algo spells out the sampler's own defaults, which tests/search checks.
    model = replace(settings.study.model, search=replace(settings.study.model.search, options={}))
    settings = replace(settings, study=replace(settings.study, model=model))
    assert plain(settings) == plain(JobSettings(DataSettings(), StudySettings(), TrackingSettings(), None))


def test_every_setting_is_a_key():
    config = compose([])
    settings = job_settings(config)
    groups = {
        name: getattr(settings.study, name) for name in ("split", "describe", "explain", "rules", "report")
    }
    for name, group in (groups | {"data": settings.data, "tracking": settings.tracking}).items():
        assert set(config[name]) == {field.name for field in fields(group)}


def test_the_manual_lists_every_key_with_its_default():
    page = (CHECKOUT / "docs" / "configuration.md").read_text(encoding="utf-8")
    rows = dict(re.findall(r"^\| `([\w.]+)` \| `([^`]*)` \|", page, re.MULTILINE))
    keys = {key for key in flatten(compose([])) if not key.startswith(("data.", "rules.", "algo."))}
    assert set(rows) == keys
    assert compose([f"{key}={default}" for key, default in rows.items()]) == compose([])


@pytest.mark.parametrize("option", OPTIONS)
def test_every_packaged_option_gives_valid_settings(option):
    group, _, name = option.partition("=")
    study = job_settings(compose([option])).study
    chosen = {"algo": study.model.search.algorithm, "space": study.model.space, "split": study.split.kind}
    assert chosen.get(group, name) == name


def test_the_first_papers_sweep_is_nine_algorithms_by_twenty_seeds(bapfate, monkeypatch):
    monkeypatch.setattr("hydra._internal.hydra.Hydra.multirun", lambda *_: [])
    assert "sweep: 180\n" in bapfate("experiment=lazarevac", "-m").err
    assert "sweep: 18\n" in bapfate("experiment=lazarevac", "-m", "seed=0,1").err


def test_the_papers_protocols():
    first = job_settings(compose(["experiment=lazarevac"])).study
    assert (first.model.space, first.split.kind, first.split.test_share) == ("paper", "paper", 0.3)
    assert (first.model.search.population, first.model.search.budget) == (40, 40 + 20 * 40)
    second = job_settings(compose(["experiment=kyoto"])).study
    assert second.steps == ("describe", "rules", "report")
    assert second.rules == job_settings(compose(["rules=paper"])).study.rules


@pytest.mark.parametrize(
    ("launcher", "workers"),
    [({"n_jobs": -1}, 1), ({"n_jobs": 2}, 4), ({"n_jobs": 3}, 2), ({"n_jobs": 16}, 1), ({"n_jobs": -7}, 4)],
)
def test_parallel_jobs_share_the_cores(launcher, workers):
    assert share_of_cores(launcher, jobs=20, cores=8) == workers


def test_a_few_jobs_leave_no_core_idle():
    assert share_of_cores({"n_jobs": -1}, jobs=2, cores=8) == 4


def test_a_cluster_job_uses_what_it_was_granted_and_a_lone_job_everything():
    assert share_of_cores({"cpus_per_task": 3}, jobs=20, cores=8) == 3
    assert share_of_cores({}, jobs=20, cores=8) == 8
