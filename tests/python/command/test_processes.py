"""What needs real processes: pipes, signals, local workers and a cluster."""

import json
import os
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from command_samples import COMMAND, radio_mixture, read, recovers, save_sigmf, transmission
from graph_support import wait_until

SENT, RECEIVED = radio_mixture()
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}


def archive(count, samples=RECEIVED):
    Path("in/day").mkdir(parents=True)
    return [save_sigmf(f"in/day/{number}", samples) for number in range(count)]


def test_standard_input_is_named_while_it_is_still_open(model):
    wave = transmission(np.random.default_rng(0), "power-meter", margin_s=1.5)
    words = [*COMMAND, "classify", model, "-", "--json", "--format", "cf32", "--rate", "250k"]
    with subprocess.Popen(words, **PIPES) as command, ThreadPoolExecutor() as reader:
        line = reader.submit(command.stdout.readline)
        command.stdin.write(wave.tobytes())
        command.stdin.flush()
        try:
            event = json.loads(line.result(timeout=60))
        finally:
            command.send_signal(signal.SIGINT)
        assert (event["file"], event["label"]) == ("-", "power-meter")
        assert (command.wait(60), command.stderr.read()) == (0, b"")


def test_standard_input_is_separated_up_to_its_last_whole_sample():
    words = [*COMMAND, "separate", "-", "--format", "cf32", "--num-channels", "3", "-o", "out"]
    done = subprocess.run(words, input=RECEIVED.tobytes() + b"cut", capture_output=True)
    assert b"middle of a sample" in done.stderr
    assert recovers(read("out/stdin.sigmf-meta").load(), SENT)


@pytest.mark.parametrize("files", [1, 3])
def test_ctrl_c_leaves_nothing_behind(files):
    for path in archive(files):
        os.truncate(path.with_suffix(".sigmf-data"), 24 << 30)  # a hole, which takes no room
    words = [*COMMAND, "separate", "in", "-o", "out", "-j", "2"]
    with subprocess.Popen(words, **PIPES, start_new_session=True) as command:
        try:
            wait_until(lambda: any(path.stat().st_size for path in Path("out").rglob(".sources")))
        finally:
            os.killpg(command.pid, signal.SIGINT)
        assert (command.wait(60), command.stderr.read()) == (130, b"gr-sparsefusion: interrupted\n")
    assert not list(Path("out/day").iterdir())


def test_a_bad_file_stops_no_other_and_a_rerun_does_only_the_rest(run):
    paths = archive(4)
    paths[1].with_suffix(".sigmf-data").write_bytes(b"bad")
    done = subprocess.run(
        [*COMMAND, "separate", "in", "-o", "out", "-j", "2"], capture_output=True, text=True
    )
    assert done.returncode == 1
    assert [line.split(": ")[1] for line in done.stderr.splitlines()] == [str(paths[1])]
    assert [line.split(": ")[0] for line in done.stdout.splitlines()] == [str(paths[n]) for n in (0, 2, 3)]

    def skipped(options=""):
        return [
            "earlier run" in line for line in run(f"separate in -o out -j 1 --resume {options}").splitlines()
        ]

    save_sigmf("in/day/1", RECEIVED)
    Path("out/day/3.sigmf-data").unlink()
    assert skipped() == [True, False, True, False]
    save_sigmf("in/day/0", RECEIVED[:-1])
    assert skipped() == [False, True, True, True]
    assert not any(skipped("--sources 2"))


def test_a_cluster_finishes_the_work_of_a_killed_worker():
    distributed = pytest.importorskip("distributed")
    paths = archive(6, np.tile(RECEIVED, (10, 1)))
    loopback = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": None, "silence_logs": 50}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as cluster:
        workers = {nanny.worker_address: nanny.pid for nanny in cluster.workers.values()}

        def busy():
            return [address for address, state in list(cluster.scheduler.workers.items()) if state.processing]

        words = [*COMMAND, "separate", "in", "-o", "out", "--scheduler", cluster.scheduler_address]
        with subprocess.Popen(words, **PIPES) as command:
            wait_until(lambda: any(Path("out/day").glob(".*partial*")))
            os.kill(workers[busy()[0]], signal.SIGKILL)
            assert (command.wait(120), command.stderr.read()) == (0, b"")
    results = [Path("out/day", path.name) for path in paths]
    assert recovers(read(results[0]).load(), np.tile(SENT, (10, 1)))
    assert len({path.with_suffix(".sigmf-data").read_bytes() for path in results}) == 1
    assert not any(Path("out/day").glob(".*partial*"))


def test_a_whole_fit_needs_no_home_folder():
    Path("file").touch()
    np.save("real.npy", RECEIVED.real)
    words = [*COMMAND, "separate", "real.npy", "-o", "out", "--method", "sparse", "--align"]
    done = subprocess.run(words, env={**os.environ, "HOME": "file/home"}, capture_output=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, b"")
