import pytest
from hypothesis import HealthCheck, settings

from tests.simulator import Simulator

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def running_simulator():
    with Simulator.start() as simulator:
        yield simulator


@pytest.fixture
def sim(running_simulator):
    running_simulator.reset()
    return running_simulator
