from dataclasses import replace

import pytest

from bapfate.data.simulated import simulate_daily
from bapfate.model import ModelSettings, fit
from bapfate.search import SearchSettings


@pytest.fixture(scope="session")
def station():
    return simulate_daily()


@pytest.fixture(scope="session")
def quick():
    return ModelSettings(SearchSettings(population=4, budget=8))


@pytest.fixture(scope="session")
def model(station, quick):
    """With its boosters in full, whatever the inner folds made of them."""
    tuned = fit(station, quick, workers=1)
    return replace(tuned, recipe=replace(tuned.recipe, weight=1.0)).refit(station)


@pytest.fixture(scope="session")
def paper_model(station):
    settings = ModelSettings(SearchSettings(population=2, budget=2), space="paper")
    return fit(station, settings, workers=1)
