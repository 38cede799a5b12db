"""A bridge to MNE-Python, which is needed for this module alone."""

from typing import Any

import mne
import numpy as np

from .biosignals import Stretch, good_stretches, without_drift
from .estimators import SourceSeparation

__all__ = ["fit_ica"]


def fit_ica(
    inst: Any,
    n_components: int | float | None = None,
    *,
    picks: Any = "data",
    high_pass: float | None = None,
    reject_by_annotation: bool = True,
    **settings: Any,
) -> Any:
    """Separates a Raw or an Epochs, and returns a fitted mne.preprocessing.ICA. `inst` is not changed.

    Parameters
    ----------
    n_components : int, float or None
        As for MNE's ICA: the principal components to separate, or their share of the variance.
    picks
        The channels, in any form that MNE takes. Those in info["bads"] are left out unless named.
    high_pass : float or None
        The fit sees a copy that is high-passed at this many Hz. None means 1 Hz if drift would spoil
        the fit, and 0 means never.
    reject_by_annotation : bool
        Leaves out the stretches of a Raw whose annotations start with "bad".
    **settings
        For SourceSeparation, such as method="sobi" or threads=4.
    """
    if not isinstance(inst, mne.io.BaseRaw | mne.BaseEpochs):
        raise TypeError(f"inst is a {type(inst).__name__}, but must be a Raw or an Epochs")
    if unfit := settings.keys() & {"n_sources", "align"}:
        raise TypeError(f"fit_ica takes no {min(unfit)}: an ICA is one square matrix of n_components")
    fitted = _fitting_copy(inst, picks, high_pass, reject_by_annotation)

    # With no iterations, MNE still does all else: projectors, scaling by channel type, and PCA.
    ica = mne.preprocessing.ICA(n_components, method="infomax", max_iter=0, random_state=0)
    ica.fit(fitted, picks=fitted.ch_names, verbose="error")
    separation = SourceSeparation(**settings).fit(ica.get_sources(fitted).get_data().T)
    if separation.n_sources_ < ica.n_components_:
        raise ValueError(
            f"n_components is {n_components}, but the channels have rank {separation.n_sources_}"
        )

    unmixing = separation.components_ @ ica.unmixing_matrix_
    mixing = ica.mixing_matrix_ @ separation.mixing_
    order = np.argsort(-np.linalg.norm(mixing, axis=0))  # by explained variance, as MNE has them
    ica.unmixing_matrix_, ica.mixing_matrix_ = unmixing[order], mixing[:, order]
    ica.method, ica.fit_params, ica.n_iter_ = "sparsefusion", {}, separation.n_iter_
    ica.current_fit = "epochs" if isinstance(inst, mne.BaseEpochs) else "raw"
    return ica


def _fitting_copy(inst: Any, picks: Any, high_pass: float | None, reject_by_annotation: bool) -> Any:
    """A Raw of the good stretches, or of the epochs, one after another."""
    chosen = inst.copy().load_data().pick(picks, exclude="bads")
    if isinstance(inst, mne.BaseEpochs):
        parts = list(chosen.get_data(picks="all"))
    else:
        values = chosen.get_data(picks="all")
        bad = _bad_stretches(chosen) if reject_by_annotation else []
        parts = [values[:, first:end] for first, end in good_stretches(chosen.n_times, bad)]
    if not parts:
        raise ValueError("nothing is left to fit: all is marked bad or dropped")
    lengths = [part.shape[1] for part in parts]
    samples, _ = without_drift(
        np.hstack(parts).T, lengths, inst.info["sfreq"], high_pass, are_electrodes=True
    )
    return mne.io.RawArray(samples.T, chosen.info, verbose="error")


def _bad_stretches(raw: Any) -> list[Stretch]:
    """Also the seams of concatenated recordings, which MNE marks as bad for no time."""
    notes = [note for note in raw.annotations if note["description"].lower().startswith("bad")]
    seconds = [(note["onset"] - raw.first_time, note["duration"]) for note in notes]
    rate = raw.info["sfreq"]
    return [(round(onset * rate), round((onset + duration) * rate)) for onset, duration in seconds]
