"""Real outlets and monitors, in a network that holds only the loopback."""

import json
import subprocess
import sys
from pathlib import Path

import psutil

OWN_NETWORK = ("unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh")


def is_isolated():
    return [name for name, facts in psutil.net_if_stats().items() if facts.isup] == ["lo"]


def start_outlet(*arguments):
    assert is_isolated(), "liblsl may run only in a network of its own"
    script = Path(__file__).with_name("lsl_outlet.py")
    command = [sys.executable, script, *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)


class Monitor:
    """The command, in a process of its own."""

    def __init__(self, *arguments):
        command = [sys.executable, "-m", "neucube_gui", "monitor", *map(str, arguments)]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        self.lines = []

    def until(self, wanted):
        for text in self.process.stdout:
            self.lines.append(line := json.loads(text))
            if wanted(line):
                return line
        raise AssertionError(f"it ended with {self.process.wait()}")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.communicate()
