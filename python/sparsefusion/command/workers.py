"""Runs one job per recording: here, on the local cores, or on a Dask cluster."""

import logging
import multiprocessing
import os
import signal
from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from types import FrameType
from typing import Generic, TypeVar

from ..recordings import formats
from . import console
from .inputs import Input

Result = TypeVar("Result")
Job = Callable[[Input], Result]
SCHEDULER_PATIENCE_S = 10


@dataclass(frozen=True)
class Failure:
    message: str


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


@contextmanager
def _on_cores(
    job: Job[Result], inputs: Sequence[Input], processes: int
) -> Iterator[Iterator[Result | Failure]]:
    for source in inputs:  # imported once here, not once in every worker
        with suppress(*console.USER_ERRORS):
            formats.reader(source.paths[0], source.options)
    context = multiprocessing.get_context("fork")
    pool = ProcessPoolExecutor(processes, context, signal.signal, (signal.SIGINT, _Worker.interrupt))

    def outcome(source: Input, future: "Future[Result | Failure]") -> Result | Failure:
        try:
            return future.result()
        except BrokenProcessPool:
            return Failure(f"{source.name}: a worker was killed, perhaps for lack of memory; try --jobs 1")

    try:
        yield map(outcome, inputs, [pool.submit(_Worker.attempt, job, source) for source in inputs])
    except BaseException:
        for child in multiprocessing.active_children():
            os.kill(child.pid or os.getpid(), signal.SIGINT)
        raise
    finally:
        pool.shutdown(cancel_futures=True)


class _Worker:
    """A local worker's answer to Ctrl-C: it unwinds its job once, quietly, and starts no other."""

    is_busy = False
    is_interrupted = False

    @classmethod
    def interrupt(cls, number: int, frame: FrameType | None) -> None:
        first, cls.is_interrupted = not cls.is_interrupted, True
        if first and cls.is_busy:
            raise KeyboardInterrupt

    @classmethod
    def attempt(cls, job: Job[Result], source: Input) -> Result | Failure:
        try:
            cls.is_busy = True
            if cls.is_interrupted:
                raise KeyboardInterrupt
            return _attempt(job, source)
        finally:
            cls.is_busy = False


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

    def outcome(source: Input, future: "Future[Result | Failure]") -> Result | Failure:
        try:
            return future.result()
        except KilledWorker:
            return Failure(f"{source.name}: several workers died while working on it")
        except CancelledError as error:
            raise ValueError(f"the Dask scheduler at {address} was lost") from error

    with client:
        if not client.nthreads():
            console.note(f"waiting for a worker to join {address}")
        shared = partial(_attempt, job)
        yield map(outcome, inputs, [client.submit(shared, source, pure=False) for source in inputs])
