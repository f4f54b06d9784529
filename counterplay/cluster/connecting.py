"""Starting a private Ray on this machine, or joining a cluster."""

import logging
import os
import secrets
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from unittest.mock import patch

import cv2

from counterplay.core.errors import ClusterError

#: No public setting keeps Ray off the network, so `_private` replaces parts of it. Its source was read for
#: these releases, and pyproject.toml allows no others. A later one may reach out in some new place.
_CHECKED_RAY = "2.61."
#: Ray's processes inherit these.
_PRIVATE = {
    # On every system, this switch keeps Ray to loopback. Otherwise it listens on all interfaces, and finds
    # its own address by opening a socket towards a public DNS server.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_USAGE_STATS_ENABLED": "0",
    # Loopback is open to the machine's other users, and Ray runs whatever it is sent.
    "RAY_AUTH_MODE": "token",
}
#: Jobs pass file names and a few numbers. Ray would set aside a third of the memory.
_OBJECT_STORE_BYTES = 100 * 2**20


def unchecked_ray(version: str) -> str | None:
    """Why no private Ray of that version is started, with the cure."""
    if version.startswith(_CHECKED_RAY):
        return None
    return (
        f"Ray {version} is installed, and only {_CHECKED_RAY}x is known to stay off the network. "
        "Install that with `pip install '.[ray]'`, or start a Ray yourself and give `cluster=`."
    )


@contextmanager
def connected(workers: int | None, address: str | None) -> Iterator[None]:
    """A Ray that the program has started or joined by itself is used as it is, and left running."""
    import ray

    if ray.is_initialized():
        yield
        return
    with ExitStack() as stack:
        if not address and (problem := unchecked_ray(ray.__version__)):
            raise ClusterError(problem)
        # Under `uv run`, Ray would copy the working folder, data and all, to each worker.
        stack.enter_context(
            patch("ray._private.ray_constants.RAY_ENABLE_UV_RUN_RUNTIME_ENV", False, create=True)
        )
        options = {"address": address} if address else stack.enter_context(_private(workers or 1))
        if threading.current_thread() is threading.main_thread():
            stack.callback(signal.signal, signal.SIGTERM, signal.getsignal(signal.SIGTERM))  # Ray takes it
        stack.enter_context(redirect_stdout(sys.stderr))  # Ray prints its notices where --json answers
        stack.callback(ray.shutdown, wait_for_processes=True)
        try:
            ray.init(log_to_driver=False, logging_level=logging.ERROR, **options)
        except (OSError, RuntimeError, ValueError, ray.exceptions.RayError) as error:
            cause = str(error).strip().partition("\n")[0].rstrip(".")
            if address:
                raise ClusterError(
                    f"Cannot join the Ray cluster at {address}: {cause}. Start it with `ray start`, and run "
                    "this on one of its machines."
                ) from error
            raise ClusterError(f"Ray did not start: {cause}. Mend that, or leave out `workers=`.") from error
        yield


@contextmanager
def _private(workers: int) -> Iterator[dict[str, object]]:
    """The arguments of `ray.init` for a Ray that reaches nothing beyond this machine."""
    from ray._private.authentication_test_utils import reset_auth_token_state

    threads = os.environ.get("OMP_NUM_THREADS", str(max(cv2.getNumberOfCPUs() // workers, 1)))
    environment = _PRIVATE | {"RAY_AUTH_TOKEN": secrets.token_hex(32), "OMP_NUM_THREADS": threads}
    with ExitStack() as stack:
        stack.callback(reset_auth_token_state)
        stack.enter_context(patch.dict(os.environ, environment))
        reset_auth_token_state()
        stack.enter_context(patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False))  # read on import
        # Even with the dashboard and usage reports off, this server asks three clouds' metadata addresses.
        stack.enter_context(patch("ray._private.node.Node.start_api_server"))
        yield {
            "address": "local",  # whatever RAY_ADDRESS says
            "include_dashboard": False,
            "num_cpus": workers,
            "resources": {"TPU": 0},  # of those that it finds, Ray asks a metadata address
            "object_store_memory": _OBJECT_STORE_BYTES,
        }
