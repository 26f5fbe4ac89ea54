import pytest
from hypothesis import settings

from engine.backend import Backend
from engine.lab import Lab

from .helpers import SMALL_MODEL, Clock, loaded, write_tiny_model

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def tiny_folder(tmp_path_factory):
    return write_tiny_model(tmp_path_factory.mktemp("tiny"))


@pytest.fixture(scope="session")
def tiny_backend(tiny_folder):
    return loaded(Backend(str(tiny_folder), store_mb=8))


@pytest.fixture(scope="session")
def small_backend():
    return loaded(Backend(SMALL_MODEL, store_mb=400))


@pytest.fixture
def backend(tiny_backend):
    """A tiny random model, with an empty store."""
    tiny_backend.serve(tiny_backend.runner)
    return tiny_backend


@pytest.fixture
def lab(backend):
    return Lab(backend, Clock())
