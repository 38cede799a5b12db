"""Pictures of a source's gains over the scalp."""

import io
from collections.abc import Iterator, Sequence

import numpy as np
from matplotlib.image import imsave
from scipy.interpolate import RBFInterpolator

PIXELS = 48  # the browser smooths them


def scalp_maps(points: Sequence[tuple[float, float]], gains: np.ndarray, radius: float) -> Iterator[bytes]:
    """A PNG for each column of `gains`, which has a row per point, of a square around the head.

    Red is positive and blue negative. Between the points lies a thin-plate spline (Perrin and others 1987).
    """
    places, first = np.unique(points, axis=0, return_index=True)
    steps = radius * (2 * np.arange(PIXELS) + 1 - PIXELS) / PIXELS
    grid = np.stack(np.meshgrid(steps, -steps), axis=-1).reshape(-1, 2)
    is_flat = np.linalg.matrix_rank(places - places[0], tol=1e-3) < 2  # as Fz, Cz, Pz and Oz are
    surfaces = RBFInterpolator(places, gains[first], kernel="linear" if is_flat else "thin_plate_spline")(
        grid
    )
    for surface, peak in zip(surfaces.T, np.abs(gains).max(axis=0), strict=True):
        picture = io.BytesIO()
        imsave(picture, surface.reshape(PIXELS, PIXELS), -1.2 * peak, 1.2 * peak, "RdBu_r", "png")
        yield picture.getvalue()
