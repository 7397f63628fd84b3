import numpy as np
import pytest

from helpers.explorers import Workbench, _rendering
from tests.support.workbench import make_frame


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def skip_rasterizing(monkeypatch):
    """Rasterizing is most of an update's cost, and test_pictures.py covers it."""
    monkeypatch.setattr(_rendering, "render_jpeg", lambda *_, **__: b"")


@pytest.fixture
def frame():
    return make_frame({"a": 25, "b": 15})


@pytest.fixture
def workbench(frame):
    frame.assign(site=np.resize(["north", "south"], 40)).to_csv("first.csv", index=False)
    return Workbench("first.csv", "kind", ["x", "y"])
