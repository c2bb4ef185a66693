import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    """The folder that holds EORSSD/, ORSSD/ and maps/."""
    if not os.environ.get("MMRSOD_DATA"):
        pytest.skip("MMRSOD_DATA is not set")
    return Path(os.environ["MMRSOD_DATA"]).resolve()
