"""What needs real processes: pipes, signals, local workers and a cluster."""

import json
import os
import resource
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from command_samples import COMMAND, radio_mixture, read, recovers, save_sigmf, transmission
from gnuradio.sparsefusion.command.staging import staging, staging_folder, visible_files
from graph_support import wait_until

SENT, RECEIVED = radio_mixture()
ENDINGS = signal.SIGINT, signal.SIGTERM, signal.SIGHUP
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}


@pytest.fixture(autouse=True)
def heeded_signals():
    """A command inherits what its parent ignores, as pytest does under nohup or in the background."""
    ignored = [ending for ending in ENDINGS if signal.getsignal(ending) == signal.SIG_IGN]
    for ending in ignored:
        signal.signal(ending, lambda *_: None)  # a handler is not inherited
    yield
    for ending in ignored:
        signal.signal(ending, signal.SIG_IGN)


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


def test_each_live_capture_is_kept_whatever_signal_ends_it():
    words = [*COMMAND, "separate", "-", "--format", "cf32", "--num-channels", "3", "-o", "out"]
    commands = [subprocess.Popen(words, **PIPES) for _ in ENDINGS]
    for command, ending in zip(commands, ENDINGS, strict=True):
        with command:
            command.stdin.write(RECEIVED.tobytes())  # far more than the pipe holds
            command.stdin.flush()
            command.send_signal(ending)
            assert (command.wait(60), command.stderr.read()) == (0, b"")
    for name in "stdin", "stdin-2", "stdin-3":
        found = read(f"out/{name}.sigmf-meta").load()
        assert len(found) > 0.9 * len(SENT)
        assert recovers(found, SENT[: len(found)])


def test_a_live_capture_survives_a_full_disk_and_a_file_of_its_name(refused):
    def limit_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (3_000_000, 3_000_000))

    words = [*COMMAND, "separate", "-", "--format", "cf32", "--num-channels", "3", "-o", "out"]
    done = subprocess.run(words, input=RECEIVED.tobytes() * 8, capture_output=True, preexec_fn=limit_size)
    assert (done.returncode, b"ends early: File too large" in done.stderr) == (1, True)
    assert "in the way" in refused("separate -o out", save_sigmf("stdin", RECEIVED))
    assert recovers(read("out/stdin.sigmf-meta").load()[: len(SENT)], SENT)


def start_endless_job(files):
    for path in archive(files):
        os.truncate(path.with_suffix(".sigmf-data"), 24 << 30)  # a hole, which takes no room
    words = [*COMMAND, "separate", "in", "-o", "out", "-j", "2"]
    command = subprocess.Popen(words, **PIPES, start_new_session=True)
    wait_until(lambda: any(path.stat().st_size for path in Path("out").rglob(".sources")))
    return command


@pytest.mark.parametrize(("files", "ending"), [(1, signal.SIGINT), (3, signal.SIGINT), (3, signal.SIGTERM)])
def test_an_interrupted_job_leaves_nothing_behind(files, ending):
    with start_endless_job(files) as command:
        (os.killpg if ending == signal.SIGINT else os.kill)(command.pid, ending)
        assert (command.wait(60), command.stderr.read()) == (128 + ending, b"gr-sparsefusion: interrupted\n")
    assert not list(Path("out/day").iterdir())


def test_the_workers_of_a_killed_batch_end_and_close_its_pipes():
    with start_endless_job(3) as command:
        command.kill()
        assert command.communicate(timeout=60) == (b"", b"")
    assert not list(Path("out/day").iterdir())


def test_ctrl_c_ends_a_native_call_that_would_never_return():
    script = """import ctypes
from gnuradio.sparsefusion.command import interrupts, main, whole_fit
def stuck(*_):
    print(flush=True)
    for _ in range(2):
        ctypes.CDLL(None).pthread_mutex_lock(mutex)
mutex, whole_fit.fit, interrupts.GRACE_S = ctypes.create_string_buffer(64), stuck, 0.2
main.main(["separate", "x.npy", "-o", "out"])"""
    np.save("x.npy", RECEIVED.real)
    with subprocess.Popen([COMMAND[0], "-c", script], **PIPES) as command:
        command.stdout.readline()
        wait_until(lambda: Path(f"/proc/{command.pid}/stat").read_text().split()[2] == "S")
        command.send_signal(signal.SIGINT)
        assert (command.wait(60), command.stderr.read()) == (130, b"gr-sparsefusion: interrupted\n")
    assert not list(Path("out").iterdir())


def test_runs_that_make_one_result_take_turns_and_clear_what_a_killed_run_left():
    final = Path("out/x.npy")
    staging_folder(final).mkdir(parents=True)
    (staging_folder(final) / "abandoned").touch()

    def make(number):
        with staging(final) as folder:
            (folder / str(number)).touch()
            time.sleep(0.01)
            return [file.name for file in visible_files(folder)]

    with ThreadPoolExecutor(4) as runs:
        assert list(runs.map(make, range(12))) == [[str(number)] for number in range(12)]
    assert not list(Path("out").iterdir())


def test_a_batch_never_lists_its_output_folder():
    """That would take a time quadratic in the number of files."""
    script = """import sys
from gnuradio.sparsefusion.command.main import main
sys.addaudithook(lambda event, given: event in ("os.listdir", "os.scandir") and print(given[0]))
main(["separate", "in", "-o", "out", "-j", "1"])"""
    archive(2, RECEIVED[:2000])
    listed = subprocess.run([COMMAND[0], "-c", script], capture_output=True, text=True).stdout.splitlines()
    assert "in/day" in listed
    assert not [folder for folder in listed if folder.endswith("out/day")]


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
