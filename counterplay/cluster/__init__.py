"""Work on many clips: in this process or, through Ray, on many GPUs and machines."""

from collections.abc import Iterator
from contextlib import contextmanager

from counterplay.cluster.jobs import Failed, Job, Reloadable
from counterplay.cluster.workers import Workers
from counterplay.core.errors import ClusterError
from counterplay.core.installation import require_extra

__all__ = ["Failed", "Job", "Reloadable", "Workers", "open_workers"]


@contextmanager
def open_workers(workers: int | Workers | None = None, cluster: str | None = None) -> Iterator[Workers]:
    """This process; or so many Ray `workers`, on this machine or on the `cluster` at that address.

    Ray starts only when there is work for it.
    """
    if isinstance(workers, Workers) or (workers is None and cluster is None):
        yield workers or Workers()
        return
    if workers is not None and workers < 1:
        raise ClusterError(
            f"`workers=` is {workers}. Give 1 or more, or leave it out to work in one process."
        )
    require_extra("ray", "Sharing the work, with `workers=` or `cluster=`,")
    from counterplay.cluster.pool import open_pool  # it imports Ray

    with open_pool(workers, cluster) as pool:
        yield pool
