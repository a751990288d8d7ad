import gc
import itertools

import pytest

from harness.deployment import Deployment
from harness.services import missing, running_services
from tests.helpers import unavailable, write
from tests.running import run  # noqa: F401 (a fixture)
from wingtrace.environment.convert import read_grid
from wingtrace.trajectory.read import read_tracks

# These start first, so that no core is left to wait for one at the end.
LONGEST = [
    "test_flights",
    "test_stereo_flights",
    "postgis",
    "sqlite",
    "test_installed",
    "test_workers",
    "test_stored_data",
    "test_faults",
]


@pytest.fixture
def read(tmp_path):
    """Reads text as a track file."""
    return lambda text, name="birds.csv", **options: read_tracks(write(tmp_path / name, text), **options)


@pytest.fixture
def convert(tmp_path):
    numbers = itertools.count()
    return lambda *paths, **options: read_grid(*paths, folder=tmp_path / f"grid-{next(numbers)}", **options)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        item.add_marker(pytest.mark.xdist_group(group_of(item)))
    items.sort(key=lambda item: [*LONGEST, group_of(item)].index(group_of(item)))


def group_of(item):
    """All tests of one shared server go to one process, which then starts it once."""
    return item.callspec.params["backend"] if "server" in item.fixturenames else item.path.stem


def pytest_collection_finish():
    gc.freeze()  # or each full collection walks every library


def pytest_terminal_summary(terminalreporter):
    if reason := missing():
        terminalreporter.write_line(f"The lab deployment was not tested: {reason}.", yellow=True)


@pytest.fixture(scope="session")
def services():
    if reason := missing():
        unavailable(reason)
    with running_services() as running:
        yield running


@pytest.fixture(scope="session", params=["sqlite", "postgis"])
def backend(request):
    """Gives the variables for an empty database and queue: a laptop's, and then a lab's."""
    return request.getfixturevalue("services").fresh if request.param == "postgis" else dict


@pytest.fixture(scope="session")
def server(backend, tmp_path_factory):
    variables = backend()
    with Deployment(tmp_path_factory.mktemp("server"), variables) as deployment:
        deployment.serve(*["--no-worker"] * bool(variables))
        if variables:
            deployment.add_worker()
        yield deployment


@pytest.fixture
def deployment(backend, tmp_path):
    """One of the test's own, with nothing started."""
    with Deployment(tmp_path / "deployment", backend()) as own:
        yield own


@pytest.fixture
def http(server):
    with server.http() as client:
        yield client


@pytest.fixture
def study(server, request):
    return server.lab().create_study(request.node.name[:100])
