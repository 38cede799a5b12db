#include "separation/estimation/echoes.h"

#include "linalg/decompositions.h"
#include "separation/estimation/signature.h"
#include "separation/frames.h"

#include <gnuradio/sparsefusion/joint_diagonalization.h>

namespace gr::sparsefusion {
namespace {

using iq = std::complex<float>;
using wide_iq = std::complex<double>;

/// The squared lagged correlation that is left between rows of one source: -18 dB.
constexpr double least_echo = 0.015;
/// What chance adds to it for each row, over the observations: one for each of three lags.
constexpr double chance_per_row = 3;

/// In samples. A frame resolves a signal of an eighth of the band, and holds echoes of 16 samples.
constexpr Eigen::Index longest_echo_frame = 128, shortest_echo_frame = 16;
/// A gain that is fitted to half of so many frames errs by -12 dB, and by -3 dB.
constexpr Eigen::Index ample_echo_frames = 32, fewest_echo_frames = 4;
/// Added to a predictor's spectrum, as a share of its mean (-14 dB). Else a filter could draw
/// another source out of a beam that still holds a little of it.
constexpr float predictor_ridge = 0.04F;
/// An echo is predicted by more than this share of what it has above the noise. Two sources that
/// leak into each other by -6 dB reach it.
constexpr double echo_share = 0.6;
/// A source has more than this share above the noise (-6 dB), and a faint one is mostly unlike
/// distortion.
constexpr double least_over_noise = 0.2, least_over_distortion = 0.5;
/// Clipping and phase noise stay under this share of the strongest axis's power (-15 dB), and in
/// a frame under so many times their usual share of it (10 dB).
constexpr double most_distortion = 1.0 / 32;
constexpr float distortion_crest = 10;
/// A beam's diagonal loading, as a share of its source's power (-15 dB).
constexpr double beam_loading = 0.03;

/// Signals as frames of spectra, one after another in each row, at the signals' own power.
struct framed_rows {
    Eigen::Index bins = longest_echo_frame;
    matrix<iq> values;

    explicit framed_rows(const matrix_view<iq>& rows)
    {
        while (bins > shortest_echo_frame && rows.cols() < ample_echo_frames * bins)
            bins /= 2;
        frame_transform transform(bins, power_keeping_gain(bins));
        values.resize(rows.rows(), rows.cols() / bins * bins);
        for (Eigen::Index i = 0; i < values.rows(); ++i)
            for (Eigen::Index start = 0; start < values.cols(); start += bins)
                values.row(i).segment(start, bins) = transform(rows.row(i).data() + start);
    }

    /// A column for each frame.
    Eigen::ArrayXXcf read_by(const matrix<wide_iq>& beam) const
    {
        Eigen::ArrayXXcf output(bins, values.cols() / bins);
        apply_matrix<iq>(beam, values, matrix<iq>::Map(output.data(), 1, output.size()));
        return output;
    }

    /// What is left once each row is regressed on the beam's output, bin by bin.
    framed_rows without(const matrix<wide_iq>& beam) const
    {
        const Eigen::ArrayXXcf source = read_by(beam);
        Eigen::ArrayXXf powers = Eigen::ArrayXXf::Zero(bins, 2);
        for (Eigen::Index frame = 0; frame < source.cols(); ++frame)
            powers.col(frame % 2) += source.col(frame).abs2();
        powers += predictor_ridge * powers.mean() + 1e-30F;
        framed_rows rest = *this;
        for (Eigen::Index i = 0; i < values.rows(); ++i) {
            auto row = Eigen::ArrayXXcf::Map(&rest.values(i, 0), bins, source.cols());
            Eigen::ArrayXXcf gains = Eigen::ArrayXXcf::Zero(bins, 2);
            for (Eigen::Index frame = 0; frame < source.cols(); ++frame)
                gains.col(frame % 2) += row.col(frame) * source.col(frame).conjugate();
            gains /= powers;
            for (Eigen::Index frame = 0; frame < source.cols(); ++frame)
                row.col(frame) -= gains.col(1 - frame % 2) * source.col(frame);
        }
        return rest;
    }

    matrix<wide_iq> spread() const { return covariance<iq>(values); }

    /// The covariance of what that regression explains.
    matrix<wide_iq> image_of(const matrix<wide_iq>& beam) const
    {
        return spread() - without(beam).spread();
    }
};

/// The most of these powers' sum that can have this shape, but for a tenth of them.
double share_shaped_as(const Eigen::ArrayXf& shape, const Eigen::ArrayXf& powers)
{
    Eigen::ArrayXf ratios = powers / (shape + 1e-30F);
    const auto tenth = ratios.begin() + ratios.size() / 10;
    std::nth_element(ratios.begin(), tenth, ratios.end());
    return *tenth * shape.sum() / (powers.sum() + 1e-30);
}

/// The shares of a component that are surely no noise, and that are no distortion either.
struct signal_shares {
    double over_noise, over_distortion;
};

/// Noise is flat in time and frequency, and no more than `most_noise`. Distortion has the spectrum
/// of what is `heard`, and pauses with that. Only a share √-κ can give a kurtosis κ < 0.
signal_shares shares_of(const Eigen::ArrayXXf& powers, double kurtosis, double most_noise,
                        const Eigen::ArrayXXf& heard)
{
    const Eigen::ArrayXf spectrum = powers.rowwise().sum() / powers.sum();
    const Eigen::ArrayXf course = powers.colwise().sum() / powers.sum();
    const double noise =
        std::min({ most_noise, share_shaped_as(Eigen::ArrayXf::Ones(spectrum.size()), spectrum),
                   share_shaped_as(Eigen::ArrayXf::Ones(course.size()), course) });
    const double distortion = std::min<double>(
        share_shaped_as(heard.rowwise().sum(), spectrum),
        course.min(heard.colwise().sum().transpose() * (distortion_crest / heard.sum())).sum());
    const double steady = std::sqrt(std::max(-kurtosis, 0.0));
    return { std::max(1 - noise, steady), std::max(1 - noise - distortion, steady) };
}

/// The beam w with the greatest ratio w S wᴴ / w (R - S + μ N) wᴴ (Van Trees 2002), for the
/// covariances S of a source, R of all and N of white noise. The loading μ is a share of the
/// source's power, so that the beam adds its paths rather than nulling them.
matrix<wide_iq> gathering_beam(const matrix<wide_iq>& source, const matrix<wide_iq>& all,
                               const column<double>& noise)
{
    const double level = source.diagonal().real().cwiseQuotient(noise).maxCoeff();
    matrix<wide_iq> others = all - source;
    others.diagonal() += (beam_loading * std::max(level, 0.0) + 1) * noise;
    const matrix<wide_iq> whitening = hermitian_power(others, -0.5);
    return product<wide_iq>(
               hermitian_eigen(congruence(whitening, source)).vectors.leftCols(1).adjoint(),
               whitening)
        .normalized();
}

} // namespace

bool no_basis_serves(const std::vector<matrix<wide_iq>>& lagged,
                     const std::function<bool(const matrix<wide_iq>&)>& leaves_crosstalk)
{
    const auto rotation =
        joint_diagonalize<wide_iq>(lagged, { solver::jacobi, {}, {}, 1e-2, 10 }).diagonalizer;
    // Noise takes part in the whitening, so weak sources need a basis that is not unitary.
    return leaves_crosstalk(rotation) &&
           leaves_crosstalk(
               joint_diagonalize<wide_iq>(lagged, { solver::ffdiag, {}, rotation, 1e-2, 20 })
                   .diagonalizer);
}

bool holds_echoes(const matrix_view<iq>& whitened)
{
    if (whitened.cols() < fewest_echo_frames * shortest_echo_frame)
        return false;
    std::vector<matrix<wide_iq>> lagged;
    for (const Eigen::Index lag : { 1, 2, 4 })
        lagged.push_back(lagged_covariance<iq>(whitened, lag));

    // Narrow spectra and short bursts both leave fewer independent observations.
    const signature strongest = signature_of(whitened.data(), whitened.cols());
    const double observations = whitened.cols() / (strongest.correlation_time() *
                                                   (1 + std::max(strongest.kurtosis, 0.0) / 2));
    return no_basis_serves(lagged, [&](const matrix<wide_iq>& basis) {
        column<double> residuals = column<double>::Zero(whitened.rows());
        for (const auto& one : lagged) {
            const matrix<double> shares = congruence(basis, one).cwiseAbs2();
            residuals += shares.rowwise().sum() - shares.diagonal();
        }
        return residuals.maxCoeff() > least_echo + chance_per_row * whitened.rows() / observations;
    });
}

matrix<wide_iq> source_beams(const matrix_view<iq>& axes, const column<double>& noise,
                             const matrix<wide_iq>& components)
{
    const framed_rows frames(axes);
    const matrix<wide_iq> all = frames.spread();
    const column<double> levels = noise.cwiseInverse();
    const column<float> total =
        frames.values.cwiseAbs2().transpose().lazyProduct(levels.cast<float>());
    const Eigen::ArrayXXf heard = total.reshaped(frames.bins, Eigen::AutoSize);

    framed_rows rest = frames;
    matrix<wide_iq> beams(0, axes.rows());
    matrix<iq> output(1, axes.cols());
    for (Eigen::Index i = 0; i < components.rows(); ++i) {
        const matrix<wide_iq> component = components.row(i);
        apply_matrix<iq>(component, axes, output);
        const Eigen::ArrayXXf powers = frames.read_by(component).abs2();
        const signal_shares shares =
            shares_of(powers, signature_of(output.data(), output.cols()).kurtosis,
                      components.row(i).cwiseAbs2().dot(noise), heard);
        const double predicted = 1 - rest.read_by(component).abs2().sum() / powers.sum();
        const auto is_own = [&](double share, double least_share) {
            return share > least_share && predicted < echo_share * share;
        };
        if (!is_own(shares.over_noise, least_over_noise))
            continue;
        const matrix<wide_iq> image = rest.image_of(component);
        if (image.diagonal().real().dot(levels) < most_distortion * levels[0] &&
            !is_own(shares.over_distortion, least_over_distortion))
            continue;
        beams.conservativeResize(beams.rows() + 1, Eigen::NoChange);
        beams.bottomRows(1) = gathering_beam(image, all, noise);
        rest = rest.without(beams.bottomRows(1));
    }

    // A component may be only a slice of its source's band, so each beam is drawn again from its
    // own output, now without all the other sources.
    for (Eigen::Index k = 0; k < beams.rows() && beams.rows() < axes.rows(); ++k) {
        rest = frames;
        for (Eigen::Index other = 0; other < beams.rows(); ++other)
            if (other != k)
                rest = rest.without(beams.row(other));
        beams.row(k) = gathering_beam(rest.image_of(beams.row(k)), all, noise);
    }
    return beams;
}

} // namespace gr::sparsefusion
