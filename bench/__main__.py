"""Runs the benchmarks: all of them, or those named on the command line."""

import argparse
import importlib
import os
from pathlib import Path

# One thread each, and the BLAS kernels that suit this processor. NumPy reads these on import.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
for setting in "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE":
    os.environ.pop(setting, None)

available = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py"))
parser = argparse.ArgumentParser(prog="gr-sparsefusion bench", description=__doc__)
parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(available))
names = parser.parse_args().names or available
if unknown := set(names) - set(available):
    parser.error(f"no benchmark named {', '.join(sorted(unknown))}; choose from {', '.join(available)}")
for name in names:
    importlib.import_module(f"bench_{name}").run()
