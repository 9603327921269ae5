import pytest

from harec_edge import Model
from support.models import direction_model
from support.scenes import film, walker


@pytest.fixture(scope="session")
def direction():
    """A model that tells "left", "right" and "still" from a box's velocity."""
    return Model.from_bytes(direction_model(), "direction")


@pytest.fixture(scope="session")
def walk():
    """Half a second of an empty room, then a figure that walks to the right."""
    return film(walker, seconds=2.4, empty_s=0.5)
