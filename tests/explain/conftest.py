import pytest

from bapfate.explain import ExplainSettings, explain
from bapfate.model import ModelSettings, validate
from bapfate.search import SearchSettings


@pytest.fixture(scope="session")
def quick_model():
    return ModelSettings(SearchSettings(population=4, budget=4))


@pytest.fixture(scope="session")
def explained(quick_model):
    """Runs a small validation and explains it, leaving out the slow parts unless they are asked for."""

    def run(samples, *, split=None, model=quick_model, seed=0, workers=1, **keys):
        quick = {"refits": 3, "normalise": False, "interaction_rows": 0, "drivers": 0}
        validation = validate(samples, model, split, seed=seed, workers=workers)
        settings = ExplainSettings(**quick | keys)
        return validation, explain(samples, validation, settings=settings, seed=seed, workers=workers)

    return run
