import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support.streams import OWN_NETWORK


@pytest.mark.slow
def test_streams_are_followed_in_a_network_of_their_own():
    if not shutil.which("unshare") or subprocess.run([*OWN_NETWORK, "true"]).returncode:
        pytest.skip("no network namespace can be made here")
    tests = Path(__file__).with_name("isolated.py")
    ran = subprocess.run([*OWN_NETWORK, sys.executable, "-m", "pytest", "-q", "-x", tests])
    assert ran.returncode == 0
