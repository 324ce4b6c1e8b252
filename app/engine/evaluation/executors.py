"""Where folds and trials run: on this computer's cores, or on a Dask cluster."""

import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Protocol

from ...common.errors import InputError
from ...common.progress import SILENT, Progress
from ..data.dataset import Dataset
from ..model.memory_estimate import memory_needed, require_room
from ..model.training_samples import bytes_per_sample
from ..snn.settings import Settings
from ..utils.memory import fits
from ..utils.parallel import parallel_map, plain_blas, thread_count

_LOST = "The connection to the Dask scheduler was lost. Check that it is running, and try again."

Work = Callable[..., Any]
"""Called as work(shared, item, progress=...). Its result must depend on its arguments alone."""

_LARGE_BYTES = 150e6  # of values and spikes
_CONNECT_SECONDS = 10
_POLL_SECONDS = 0.05


class Workers(Protocol):
    def map(
        self, work: Work, shared: object, items: Sequence[Any], progress: Progress
    ) -> list[Any]: ...


@dataclass(frozen=True)
class _Local:
    together: bool = True

    def map(
        self, work: Work, shared: object, items: Sequence[Any], progress: Progress
    ) -> list[Any]:
        share = progress.part(1 / max(1, len(items)))
        if not self.together:
            return [work(shared, item, progress=share) for item in items]
        return parallel_map(lambda item: work(shared, item, progress=share), items)


LOCAL: Workers = _Local()


def within_memory(workers: Workers, dataset: Dataset, settings: Settings) -> Workers:
    """Folds take turns, each still using every core, if they are too large to go side by side."""
    if workers is not LOCAL:
        return workers
    require_room(dataset, settings)
    large = len(dataset) * bytes_per_sample(dataset, settings) > _LARGE_BYTES
    room = fits(1.5 * thread_count() * memory_needed(dataset, settings))
    return LOCAL if room and not large else _Local(False)


class _Cluster:
    def __init__(self, client: Any) -> None:
        self._client = client
        self._sent: tuple[object, Any] = (None, None)

    def map(
        self, work: Work, shared: object, items: Sequence[Any], progress: Progress
    ) -> list[Any]:
        if self._client.status != "running":
            raise InputError(_LOST)
        if self._sent[0] is not shared:
            # As a task, unlike scattered data, it can be made again when a worker is lost.
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                self._sent = (shared, self._client.submit(_unchanged, shared, pure=False))
        futures = [
            self._client.submit(_remotely, work, self._sent[1], i, pure=False) for i in items
        ]
        try:
            finished = 0
            while finished < len(futures):
                time.sleep(_POLL_SECONDS)
                before, finished = finished, sum(future.done() for future in futures)
                progress.advance((finished - before) / len(futures))
            return list(self._client.gather(futures))
        except CancelledError:  # as Dask ends every job of a scheduler that it has lost
            raise InputError(_LOST) from None
        finally:
            if self._client.status == "running":
                self._client.cancel(futures)


def _unchanged(value: object) -> object:
    return value


def _remotely(work: Work, shared: object, item: object) -> object:
    with plain_blas():
        return work(shared, item, progress=SILENT)


@contextmanager
def workers_at(address: str) -> Iterator[Workers]:
    """An empty address means this computer. The samples are sent to any other."""
    if not address.strip():
        yield LOCAL
        return
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            "Running on a cluster needs Dask, which is not installed. Install NeuCube GUI with "
            'its "cluster" extra, or leave the address empty.'
        ) from None
    try:
        client = Client(address.strip(), timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(
            f"No Dask scheduler answered at “{address}”. Check the address, or leave it empty."
        ) from None
    with client:
        if not client.nthreads():
            raise InputError(
                f"The cluster at “{address}” has no workers. Start some, then try again."
            )
        yield _Cluster(client)
