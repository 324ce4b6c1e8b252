"""Sends simulated EEG as a real LSL stream, on this computer only.

python lsl_outlet.py NAME RATE CHANNEL,CHANNEL... [SECONDS_UNTIL_AN_ATTACK]
It prints the clock's time at its first sample. SIGUSR1 makes it skip a second of samples.
"""

import signal
import sys
import time

import numpy as np
import pylsl

CHUNKS_A_SECOND = 50


def main(name, rate, names, attack=np.inf):
    pylsl.set_config_content(
        "[ports]\nIPv6 = disable\n[multicast]\nResolveScope = machine\n[log]\nlevel = -3"
    )
    rate, names, attack = int(rate), names.split(","), float(attack)
    info = pylsl.StreamInfo(name, "EEG", len(names), rate, "float32", name)
    info.set_channel_labels(names)
    info.set_channel_units("microvolts")
    outlet, random, skipped = pylsl.StreamOutlet(info), np.random.default_rng(0), []
    size = rate // CHUNKS_A_SECOND
    signal.signal(signal.SIGUSR1, lambda *_: skipped.extend(range(CHUNKS_A_SECOND)))
    sizes = np.array([{"C3": 40, "O2": 10}.get(each, 0) for each in names])
    while not outlet.wait_for_consumers(1):
        pass
    print(began := time.monotonic(), flush=True)
    for first in range(0, sys.maxsize, size):
        times = np.arange(first, first + size) / rate
        values = random.normal(0, 15, (size, len(names)))
        values += np.outer(np.sin(6 * np.pi * times) * (times >= attack), sizes)
        time.sleep(max(0, began + (first + size) / rate - time.monotonic()))
        if skipped:
            skipped.pop()
        else:
            outlet.push_chunk(values.astype(np.float32), began + times[-1])


if __name__ == "__main__":
    main(*sys.argv[1:])
