import pytest

from tests.support.awkward import ffmpeg
from tests.support.server import Installation
from tests.support.services import fresh_installation, running_services

LONG_FRAMES = 3000


@pytest.fixture(scope="session")
def long_video(tmp_path_factory):
    """MPEG-4 has to be transcoded, which leaves time to interrupt it."""
    file = tmp_path_factory.mktemp("long") / "long.avi"
    ffmpeg(f"-f lavfi -i testsrc2=size=384x216:rate=25 -frames:v {LONG_FRAMES} -c:v mpeg4", file)
    return file


@pytest.fixture(scope="session")
def services():
    with running_services() as services:
        yield services


@pytest.fixture(params=["embedded", "team"])
def new_settings(request):
    """Makes the settings of a new, empty installation, on each set-up in turn."""
    if request.param == "embedded":
        return dict
    services = request.getfixturevalue("services")
    return lambda: fresh_installation(services.environment)


@pytest.fixture
def site(new_settings, tmp_path):
    with Installation(tmp_path / "site", **new_settings()) as site:
        yield site
