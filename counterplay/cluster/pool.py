"""Ray's workers: long-lived processes that keep their models, and are replaced when they die."""

import logging
import math
import pickle
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import ray

from counterplay.cluster.backlog import MOST_DEATHS, Backlog
from counterplay.cluster.connecting import connected
from counterplay.cluster.jobs import Failed, Item, Job, Result
from counterplay.cluster.ray_worker import STAGES, DriverEnvironment, RayWorker
from counterplay.cluster.workers import Workers
from counterplay.core.errors import ClusterError, CounterplayError
from counterplay.core.progress import steps
from counterplay.io.outputs import scratch_folder
from counterplay.io.user_folders import cache_folder

#: Seconds without a worker, after which the user is told.
_PATIENCE = 120
_GIVEN_UP = Failed(
    f"Its worker died {MOST_DEATHS} times while on it. It may need more memory, or crash a decoder or model."
)

log = logging.getLogger(__name__)


@contextmanager
def open_pool(count: int | None, address: str | None) -> Iterator[Workers]:
    home = cache_folder().absolute() / "scores"
    home.mkdir(parents=True, exist_ok=True)
    with scratch_folder(home) as shared, ExitStack() as held:
        yield _Pool(count, address, shared, held)


def shares(nodes: Sequence[Mapping[str, float]], count: int | None) -> list[dict[str, float]]:
    """What each worker asks of these machines. Unless `count` says, there is one a GPU, or else a machine."""
    unit = "GPU" if any(node.get("GPU") for node in nodes) else "CPU"
    nodes = [node for node in nodes if node.get(unit)]
    if not nodes:
        raise ClusterError("The Ray cluster offers no CPU and no GPU. Add a machine to it with `ray start`.")
    places = [int(node["GPU"]) if unit == "GPU" else 1 for node in nodes]
    count = count or sum(places)
    sharing = math.ceil(count / sum(places))
    cpus = min(node.get("CPU", 0) / (each * sharing) for node, each in zip(nodes, places, strict=True))
    share = {"num_cpus": _schedulable(cpus), "num_gpus": _schedulable(1 / sharing) if unit == "GPU" else 0}
    return [share] * count


def _schedulable(amount: float) -> float:
    """Ray takes whole numbers, and below 1 it counts in ten-thousandths."""
    return math.floor(amount) or math.floor(amount * 10_000) / 10_000


@dataclass
class _Worker:
    share: dict[str, float]
    actor: Any = None
    #: The call that loads the job, until it has answered.
    loading: Any = None
    #: The number of the item behind each call that has not answered.
    calls: dict[Any, int] = field(default_factory=dict)
    #: How often in a row it has died while loading.
    false_starts: int = 0

    def begin(self, environment: DriverEnvironment, job: bytes) -> None:
        if self.actor is None:
            options = {"max_concurrency": STAGES, "scheduling_strategy": "SPREAD", **self.share}
            self.actor = ray.remote(RayWorker).options(**options).remote()
        self.loading = self.actor.begin.remote(environment, job)

    @property
    def awaited(self) -> list[Any]:
        return [self.loading] if self.loading else list(self.calls)

    def stop(self) -> None:
        if self.actor is not None:
            ray.kill(self.actor)
        self.actor, self.loading, self.calls = None, None, {}


class _Pool(Workers):
    shared: Path

    def __init__(self, count: int | None, address: str | None, shared: Path, held: ExitStack) -> None:
        self.shared = shared
        self._count, self._address, self._held = count, address, held

    def map(self, job: Job[Item, Result], items: Sequence[Item], label: str) -> Iterator[Result | Failed]:
        if not items:
            return
        early, due, said = {}, 0, set()
        with closing(self._answers(_pickled(job), items)) as answers:
            for number, answer in steps(answers, label, len(items)):
                early[number] = answer
                while due in early:
                    outcome, warnings = early.pop(due)
                    for message in warnings:
                        if message not in said:  # every worker may have the same to say
                            log.warning("%s", message)
                            said.add(message)
                    yield outcome
                    due += 1

    @cached_property
    def _workers(self) -> list[_Worker]:
        self._held.enter_context(connected(self._count, self._address))
        nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
        workers = [_Worker(share) for share in shares(nodes, self._count)]
        for worker in workers:
            self._held.callback(worker.stop)
        return workers

    def _answers(self, job: bytes, items: Sequence[Any]) -> Generator[tuple[int, Any], None, None]:
        """Each item's number, with its outcome and warnings, as they come: every item once."""
        workers, environment = self._workers[: len(items)], DriverEnvironment.here(self.shared)
        backlog, left = Backlog(len(items), len(workers)), len(items)
        try:
            for worker in workers:
                worker.begin(environment, job)
            while left:
                _hand_out(backlog, items, workers)
                worker, call = _first_to_answer(workers)
                try:
                    answer = _answer_to(call)
                except ray.exceptions.RayError as death:
                    for number in _after_death(worker, backlog, death):
                        left -= 1
                        yield number, (_GIVEN_UP, [])
                    worker.begin(environment, job)
                    continue
                if worker.loading:
                    worker.loading, worker.false_starts = None, 0
                else:
                    left -= 1
                    yield worker.calls.pop(call), answer
        finally:
            for worker in workers:
                if worker.awaited:  # it would go on with this job during the next
                    worker.stop()


def _pickled(job: Job[Any, Any]) -> bytes:
    try:
        return ray.cloudpickle.dumps(job)
    except (pickle.PicklingError, TypeError) as error:
        raise ClusterError(
            f"The work cannot be sent to the workers: {error}. Give models by name, or make them picklable."
        ) from error


def _hand_out(backlog: Backlog, items: Sequence[Any], workers: Sequence[_Worker]) -> None:
    ready = [worker for worker in workers if not worker.loading]
    for _ in range(STAGES):
        for worker in sorted(ready, key=lambda worker: len(worker.calls)):
            if (number := backlog.next_for(worker.calls.values())) is not None:
                worker.calls[worker.actor.run.remote(items[number])] = number


def _first_to_answer(workers: Sequence[_Worker]) -> tuple[_Worker, Any]:
    awaited = {call: worker for worker in workers for call in worker.awaited}
    while not (answered := ray.wait(list(awaited), timeout=_PATIENCE)[0]):
        if all(worker.loading for worker in workers):
            log.info("No worker is ready yet. They are loading models, or the cluster's resources are taken.")
    return awaited[answered[0]], answered[0]


def _answer_to(call: Any) -> Any:
    """Ray's own errors mean that the worker is gone. What the job raised is raised as it was."""
    try:
        return ray.get(call)
    except ray.exceptions.RayTaskError as error:
        is_the_users = isinstance(error.cause, CounterplayError | OSError)
        raise (error.cause if is_the_users else RuntimeError(f"A worker failed: {error}")) from None


def _after_death(worker: _Worker, backlog: Backlog, death: Exception) -> list[int]:
    """Returns the items that are given up."""
    worker.false_starts += bool(worker.loading)
    if worker.false_starts == MOST_DEATHS:
        raise ClusterError(
            f"A worker died {MOST_DEATHS} times before it had loaded its models. If memory ran out, give "
            f"fewer `workers=`. Ray says: {' '.join(str(death).split())}"
        )
    log.info("A worker died. Another takes over its clips.")
    given_up = backlog.take_back(list(worker.calls.values()))
    worker.stop()
    return given_up
