"""Watching a flowgraph or a process that runs beside the test."""

import time


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.002)


def messages(store):
    """Those that a message_debug block has stored."""
    return [store.get_message(n) for n in range(store.num_messages())]
