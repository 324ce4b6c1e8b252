"""Fetches YuNet's weights from OpenCV's own model page."""

from dataclasses import dataclass
from hashlib import sha256
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

from ...common.atomic import write_whole
from ...common.errors import InputError

_PATIENCE_SECONDS, _MOST_BYTES = 20, 2_000_000
_INSTEAD = "Viola-Jones is used instead. To try again, click “Get YuNet…” under Settings."


@dataclass(frozen=True)
class Download:
    url: str
    checksum: str  # SHA-256

    def is_at(self, path: Path) -> bool:
        return path.is_file() and sha256(path.read_bytes()).hexdigest() == self.checksum

    def fetch(self, path: Path) -> None:
        """Nothing is kept unless it is the very file that was expected."""
        try:
            with urlopen(self.url, timeout=_PATIENCE_SECONDS) as response:
                content = response.read(_MOST_BYTES)
        except (OSError, HTTPException) as error:
            raise InputError(f"YuNet could not be fetched ({error}). {_INSTEAD}") from None
        if sha256(content).hexdigest() != self.checksum:
            raise InputError(f"What was fetched is not YuNet: its checksum is wrong. {_INSTEAD}")
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, content)


YUNET_NAME = "face_detection_yunet_2023mar.onnx"
YUNET = Download(
    f"https://huggingface.co/opencv/face_detection_yunet/resolve/main/{YUNET_NAME}",
    "8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4",
)
