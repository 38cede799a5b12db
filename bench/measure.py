"""Timing, tables, and a way to run the peers with the newest NumPy."""

import pickle
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

BENCH = Path(__file__).resolve().parent
BUILD = BENCH.parent / "build"  # also for large files, since /tmp may be memory
PEERS = BUILD / "peers"


def seconds(call: Callable[[], object], budget: float = 0.5) -> float:
    """The least processor time that `call` takes, over at least three tries that fill the budget."""
    times: list[float] = []
    repeats = 1
    deadline = time.process_time() + budget
    while len(times) < 3 or time.process_time() < deadline:
        start = time.process_time()
        for _ in range(repeats):
            call()
        elapsed = time.process_time() - start
        if elapsed < 1e-3:
            repeats *= 4
        else:
            times.append(elapsed / repeats)
    return min(times)


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints a Markdown table, each row as soon as it is measured."""
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        cells = (
            f"{cell:.3g}"
            if isinstance(cell, float) and cell < 1e3
            else f"{cell:,.0f}"
            if isinstance(cell, float)
            else str(cell)
            for cell in row
        )
        print(f"| {' | '.join(cells)} |", flush=True)


def peers_python() -> Path:
    """GNU Radio ties us to the system's NumPy. The peers get the newest, with its tuned BLAS."""
    python, installed = PEERS / "bin" / "python", PEERS / "requirements.txt"
    wanted = BENCH.parent / "requirements" / "peers.pip"
    if not installed.exists() or installed.read_text() != wanted.read_text():
        subprocess.run([sys.executable, "-m", "venv", PEERS], check=True)
        subprocess.run([python, "-I", "-m", "pip", "install", "--quiet", "-r", wanted], check=True)
        installed.write_text(wanted.read_text())
    return python


def as_peer(function: str, *arguments: object) -> Any:
    """Calls `module.function` of bench/peers in the peers' own environment.

    They return built-in types only, since the newer NumPy's arrays do not unpickle here.
    """
    request = pickle.dumps((function, arguments))
    reply = subprocess.run(
        [peers_python(), "-m", "peers"], cwd=BENCH, input=request, stdout=subprocess.PIPE, check=True
    )
    return pickle.loads(reply.stdout)
