"""Writes simulated files of each main kind into a folder, for checking an installation."""

import sys
from pathlib import Path

import edfio
import numpy as np
import pandas as pd

folder, random = Path(sys.argv[1]), np.random.default_rng(0)
folder.mkdir()

fast = np.arange(20) % 2
waves = np.sin(np.arange(40) * (0.2 + fast[:, None]))[:, :, None] + random.normal(
    0, 0.2, (20, 40, 3)
)
np.savez(folder / "samples.npz", X=waves, y=np.where(fast, "fast", "slow"))

signals = [
    edfio.EdfSignal(
        random.normal(0, 20, 128 * 30), 128, label=f"EEG {name}", physical_dimension="uV"
    )
    for name in ("C3", "Cz", "C4")
]
edfio.Edf(signals).write(folder / "recording.edf")

weeks = pd.date_range("2020-01-06", periods=120, freq="7D")
table = pd.DataFrame(
    {"week": weeks, "rain": random.gamma(2, 5, 120), "count": random.poisson(30, 120)}
)
table.to_excel(folder / "workbook.xlsx", index=False)
