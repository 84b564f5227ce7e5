import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def data_folder():
    folder = os.environ.get("ENTITYRANK_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("set ENTITYRANK_DATA to the folder of public data sets")
    return Path(folder)
