"""XDF, in which Lab Streaming Layer's recorder keeps several streams."""

import logging
from pathlib import Path
from typing import Any

import numpy as np

from .channels import Channel, kind_of, scale_of
from .recording import Event, Recording, from_array


def read_xdf(path: Path) -> Recording:
    """The EEG, or else the busiest stream, with every stream of markers."""
    import pyxdf

    logging.getLogger("pyxdf").setLevel(logging.ERROR)  # it warns of every stream's clock
    streams = [each for each in pyxdf.load_xdf(path)[0] if len(each["time_stamps"])]
    signals = [each for each in streams if not _are_markers(each)]
    if not signals:
        raise ValueError("it holds no stream with a steady rate")
    main = max(
        signals, key=lambda s: (_text(s["info"], "type").upper() == "EEG", s["time_series"].size)
    )
    stamps, info, values = main["time_stamps"], main["info"], main["time_series"]
    rate = float(_text(info, "nominal_srate"))
    described = _parts(_parts(_parts(info, "desc")[0], "channels")[0], "channel")
    described = described if len(described) == values.shape[1] else [{}] * values.shape[1]
    channels = []
    for number, each in enumerate(described, 1):
        name = _text(each, "label") or f"channel {number}"
        stated = _text(each, "type") or _text(info, "type") or "eeg"
        channels.append(Channel(name, kind_of(name, stated), scale_of(_text(each, "unit"))))
    events = [
        Event(float(np.interp(stamp, stamps, np.arange(len(stamps)))) / rate, 0, _marker(value[0]))
        for stream in filter(_are_markers, streams)
        for stamp, value in zip(stream["time_stamps"], stream["time_series"], strict=True)
        if stamps[0] <= stamp <= stamps[-1]
    ]
    pauses = (np.flatnonzero(np.diff(stamps) > max(1, 10 / rate)) + 1) / rate
    breaks = tuple((pause, pause) for pause in pauses.tolist())
    return from_array(path, values.T, channels, rate, breaks=breaks).with_events(events)


def _are_markers(stream: Any) -> bool:
    info = stream["info"]
    return _text(info, "channel_format") == "string" or not float(_text(info, "nominal_srate"))


def _marker(value: Any) -> str:
    return value if isinstance(value, str) else f"marker {value:g}"


def _parts(element: Any, name: str) -> list[Any]:
    """pyxdf gives each XML element as a list, or None if it is empty."""
    return [part or {} for part in element.get(name) or [None]]


def _text(element: Any, name: str) -> str:
    return str(_parts(element, name)[0] or "")
