"""A private virtual screen, so that tests neither need nor disturb a real one."""

import os
import subprocess
import sys
from contextlib import contextmanager
from unittest.mock import patch


@contextmanager
def virtual_display():
    if sys.platform != "linux":
        yield
        return
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1366x768x24", "-nolisten", "tcp"]
    server = subprocess.Popen(
        [*command, "-terminate", "5"], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    )
    # The server ends by itself after its last client: Qt exits the process if it goes first.
    with server.stdout:
        display = f":{int(server.stdout.readline())}"
    with patch.dict(os.environ, DISPLAY=display, QT_QPA_PLATFORM="xcb"):
        yield
