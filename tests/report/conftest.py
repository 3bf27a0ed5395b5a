import numpy as np
import pytest

from bapfate.data.simulated import simulate_daily
from tests.report.pages import study_of


@pytest.fixture(scope="session")
def spring():
    return study_of(simulate_daily().take(np.arange(30, 150)))


@pytest.fixture(scope="session")
def study():
    return study_of(simulate_daily())
