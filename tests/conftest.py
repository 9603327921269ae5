import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    """The folder of public video sets that docs/accuracy.md describes."""
    folder = os.environ.get("HAREC_DATA")
    if not folder or not Path(folder, "weizmann").is_dir():
        pytest.skip("needs real video: set HAREC_DATA to the folder that docs/accuracy.md describes")
    return Path(folder)


@pytest.fixture(scope="session", autouse=True)
def _own_feature_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HAREC_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield
