"""The far end of measure.as_peer: one call in on standard input, its result out."""

import contextlib
import pickle
import pkgutil
import sys

function, arguments = pickle.load(sys.stdin.buffer)
with contextlib.redirect_stdout(sys.stderr):
    result = pkgutil.resolve_name(f"peers.{function}")(*arguments)
pickle.dump(result, sys.stdout.buffer)
