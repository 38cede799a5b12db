import numpy as np
import pytest
from gnuradio.sparsefusion.simulation.eeg import NAMES, RATE, simulate

mne = pytest.importorskip("mne")

from gnuradio.sparsefusion.mne import fit_ica  # noqa: E402

EEG = simulate()


@pytest.fixture
def raw():
    mne.set_log_level("error")
    info = mne.create_info([*NAMES, "STI"], RATE, ["eeg"] * len(NAMES) + ["stim"])
    values = np.vstack([1e-6 * EEG.leads.T, np.zeros(len(EEG.leads))])
    return mne.io.RawArray(values, info, first_samp=1000).set_montage("standard_1020")


@pytest.mark.parametrize("kind", ["raw", "epochs"])
def test_the_ica_takes_the_blinks_out_and_survives_saving(raw, kind):
    before = raw.get_data()
    fit_ica(raw if kind == "raw" else mne.make_fixed_length_epochs(raw, 4)).save("x-ica.fif")
    ica = mne.preprocessing.read_ica("x-ica.fif")
    assert (ica.ch_names, ica.method) == (list(NAMES), "sparsefusion")
    np.testing.assert_allclose(ica.apply(raw.copy()).get_data(), before, atol=1e-12)
    ica.exclude = [EEG.blink_source(ica.get_sources(raw).get_data().T)]
    assert EEG.blink_left(1e6 * ica.apply(raw.copy()).get_data("eeg").T) < 5
    np.testing.assert_array_equal(raw.get_data(), before)


def test_bad_channels_bad_stretches_and_the_reference_are_heeded(raw):
    raw.info["bads"] = ["Pz"]
    raw.set_annotations(mne.Annotations(20, 5, "BAD_move"))
    raw[:-1, 20 * RATE : 25 * RATE] = np.nan
    ica = fit_ica(raw.set_eeg_reference("average"))
    assert (ica.n_components_, ica.n_samples_) == (len(NAMES) - 2, 55 * RATE)
    assert "Pz" not in ica.ch_names


def test_components_are_plotted_largest_first(raw):
    pytest.importorskip("matplotlib").use("agg")
    ica = fit_ica(raw, 3, method="sobi")
    assert (np.diff(np.linalg.norm(ica.get_components(), axis=0)) < 0).all()
    assert len(np.ravel(ica.plot_components(show=False))[0].axes) == 3
