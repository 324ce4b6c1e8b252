import pytest

from support.head_window import Demonstrator


@pytest.fixture
def opened(sound_server, user):
    return Demonstrator(user.window), user.window.head
