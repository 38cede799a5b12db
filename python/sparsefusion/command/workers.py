"""Runs one job per recording: here, on the local cores, or on a Dask cluster."""

import logging
import multiprocessing
import os
from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Generic, TypeVar

from ..recordings import formats
from . import console, interrupts
from .inputs import Input

Result = TypeVar("Result")
Job = Callable[[Input], Result]
SCHEDULER_PATIENCE_S = 10


@dataclass(frozen=True)
class Failure:
    message: str


@dataclass(frozen=True)
class Remote(Generic[Result]):
    """What a worker sends back."""

    outcome: Result | Failure
    notes: list[str]

    def unpack(self) -> Result | Failure:
        for text in self.notes:
            console.note(text)
        return self.outcome


class Batch(Generic[Result]):
    """Iterates over inputs and their results, in order. A failed input is reported and left out."""

    def __init__(self, job: Job[Result], inputs: Sequence[Input], arguments: Namespace) -> None:
        self.failures: list[str] = []
        self._job = job
        self._inputs = inputs
        self._scheduler = arguments.scheduler
        self._processes = min(arguments.jobs or _cores(), len(inputs))

    @property
    def status(self) -> int:
        return int(bool(self.failures))

    def __iter__(self) -> Iterator[tuple[Input, Result]]:
        with (
            self._start() as outcomes,
            console.progress(len(self._inputs), "file", len(self._inputs) > 1) as count,
        ):
            for source, outcome in zip(self._inputs, outcomes, strict=True):
                if isinstance(outcome, Failure):
                    console.note(outcome.message)
                    self.failures.append(outcome.message)
                else:
                    console.clear_bars()
                    yield source, outcome
                count(1)

    @contextmanager
    def _start(self) -> Iterator[Iterator[Result | Failure]]:
        if self._scheduler:
            with _on_cluster(self._job, self._inputs, self._scheduler) as outcomes:
                yield outcomes
        elif self._processes > 1:
            with _on_cores(self._job, self._inputs, self._processes) as outcomes:
                yield outcomes
        else:
            yield (_attempt(self._job, source) for source in self._inputs)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _attempt(job: Job[Result], source: Input) -> Result | Failure:
    try:
        return job(source)
    except BrokenPipeError:
        raise
    except console.USER_ERRORS as error:
        return Failure(console.explain(error, source.name))


def _attempt_remotely(job: Job[Result], source: Input) -> Remote[Result]:
    with console.collecting_notes() as notes:
        return Remote(_attempt(job, source), notes)


def _attempt_in_child(job: Job[Result], source: Input) -> Remote[Result]:
    with interrupts.interruptible():
        return _attempt_remotely(job, source)


@contextmanager
def _on_cores(
    job: Job[Result], inputs: Sequence[Input], processes: int
) -> Iterator[Iterator[Result | Failure]]:
    for source in inputs:  # imported once here, not once in every worker
        with suppress(*console.USER_ERRORS):
            formats.reader(source.paths[0], source.options)
    context = multiprocessing.get_context("fork")
    pool = ProcessPoolExecutor(processes, context, interrupts.become_worker, (os.getpid(),))

    def outcome(source: Input, future: "Future[Remote[Result]]") -> Result | Failure:
        try:
            return future.result().unpack()
        except BrokenProcessPool:
            return Failure(f"{source.name}: a worker was killed, perhaps for lack of memory; try --jobs 1")

    try:
        yield map(outcome, inputs, [pool.submit(_attempt_in_child, job, source) for source in inputs])
    except BaseException:
        for child in multiprocessing.active_children():
            child.terminate()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def _on_cluster(
    job: Job[Result], inputs: Sequence[Input], address: str
) -> Iterator[Iterator[Result | Failure]]:
    """Dask gives the jobs of a worker that dies to another."""
    if inputs[0].is_live:
        raise ValueError("standard input (-) cannot be sent to a cluster")
    from distributed import Client, KilledWorker

    for library in "distributed", "asyncio", "tornado":  # they log the losses that Dask then makes good
        logging.getLogger(library).setLevel(logging.CRITICAL)
    try:
        client = Client(address, timeout=SCHEDULER_PATIENCE_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ValueError(f"no Dask scheduler answers at {address}: {error}") from error

    def outcome(source: Input, future: "Future[Remote[Result]]") -> Result | Failure:
        try:
            return future.result().unpack()
        except KilledWorker:
            return Failure(f"{source.name}: several workers died while working on it")
        except CancelledError as error:
            raise ValueError(f"the Dask scheduler at {address} was lost") from error

    with client:
        if not client.nthreads():
            console.note(f"waiting for a worker to join {address}")
        shared = partial(_attempt_remotely, job)
        yield map(outcome, inputs, [client.submit(shared, source, pure=False) for source in inputs])
