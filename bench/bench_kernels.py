"""Each Highway kernel beside the VOLK way of doing the same, and beside the core's peak."""

import ctypes
import subprocess
import sys

from measure import BUILD, seconds, table

# The name in the *_kernels.cc files, the work, and its operations in single precision.
KERNELS = [
    ("inner_products", "8 by 8 complex rows of 4,096", 8 * 64 * 4096),
    ("line_products", "8 by 32 spectra, 16 values in each of 31 frames", 2 * 8 * 32 * 31 * 16),
    ("combine", "8 complex rows of 4,096 into 8", 8 * 64 * 4096),
    ("fir", "32 real taps on 4,096 complex samples", 4 * 32 * 4096),
    ("rotations", "a plane of 24 matrices of size 32, in doubles", 2 * 6 * 32 * 24),
    ("score_features", "9 features of 1,024 samples", 33 * 1024),
    ("gather", "4 interleaved channels of 1,024 into rows", None),
    ("products", "24 events with 1,024 atoms of 128", 2 * 24 * 1024 * 128),
    ("scores", "1,024 atoms in 4 views, from 5 Gram rows", 2 * 1024 * 4 * 6),
    ("gaussians", "1,024 exponentials", None),
]


def run() -> None:
    subprocess.run(["cmake", "--build", BUILD, "--target", "timed_kernels"], stdout=sys.stderr, check=True)
    functions = ctypes.CDLL(str(BUILD / "bench" / "libtimed_kernels.so"))
    peak = functions.peak() / seconds(functions.peak)

    def row(name: str, work: str, operations: int | None) -> list[object]:
        ours, volk = (seconds(functions[f"{name}_{way}"], 0.2) for way in ("highway", "volk"))
        share = f"{operations / ours / peak:.0%}" if operations else ""
        return [name, work, ours * 1e6, volk * 1e6, f"{volk / ours:.1f}x", share]

    header = "Kernel", "Work", "Highway, µs", "VOLK, µs", "Lead", "Share of peak"
    table(
        f"Kernels, on a core that peaks at {peak / 1e9:.0f} GFLOP/s", header, (row(*each) for each in KERNELS)
    )
