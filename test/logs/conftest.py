import pytest
from logs.writers import three_axes


@pytest.fixture(scope="session")
def motion():
    """Time, setpoints and rates of a flight of 12 s at 100 Hz."""
    return three_axes()


@pytest.fixture(scope="session")
def moment(motion):
    """Its first 2 s."""
    return tuple(values[:200] for values in motion)
