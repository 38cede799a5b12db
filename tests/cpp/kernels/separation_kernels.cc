#include "instruction_sets.h"
#include "kernels/gather.h"
#include "kernels/rotations.h"
#include "kernels/score_features.h"
#include "random.h"
#include "support/row_pointers.h"

namespace gr::sparsefusion::testing {

BOOST_AUTO_TEST_CASE_TEMPLATE(gather_reads_either_layout, T, sample_types)
{
    std::mt19937 random(1);
    for (const int channels : { 1, 3, 4, 7, 37 }) {
        const matrix<T> rows = gaussian<T>(random, channels, 267), interleaved = rows.transpose();
        const column<T> offsets = gaussian<T>(random, channels, 1);
        const column<real_of<T>> gains = gaussian<real_of<T>>(random, channels, 1);
        const matrix<T> expected = gains.asDiagonal() * (rows.colwise() - offsets);
        on_every_instruction_set([&] {
            matrix<T> copied(channels, 267), transposed(channels, 267);
            kernels::gather<T>(rows.data(), 267, 1, offsets.data(), gains.data(),
                               kernels::rows_of(copied), channels, 267);
            kernels::gather<T>(interleaved.data(), 1, channels, offsets.data(), gains.data(),
                               kernels::rows_of(transposed), channels, 267);
            BOOST_TEST(copied.isApprox(expected));
            BOOST_TEST(transposed.isApprox(expected));
        });
    }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(plane_rotations_match_matrix_products, T, wide_types)
{
    constexpr int size = 6, depth = 8, p = 1, q = 4;
    std::mt19937 random(2);
    const T sine = gaussian<T>(random, 1, 1).normalized()(0, 0) * 0.6;
    matrix<T> rotation = matrix<T>::Identity(size, size);
    rotation(p, p) = rotation(q, q) = 0.8;
    rotation(p, q) = sine;
    rotation(q, p) = -conjugate(sine);

    matrix<T> before(size * size, depth), after(size * size, depth);
    Eigen::Matrix3d moments = Eigen::Matrix3d::Zero();
    for (int k = 0; k < depth; ++k) {
        const matrix<T> any = gaussian<T>(random, size, size), one = any + any.adjoint();
        const matrix<T> turned = rotation.lazyProduct(one).eval().lazyProduct(rotation.adjoint());
        before.col(k) = column<T>::Map(one.data(), one.size());
        after.col(k) = column<T>::Map(turned.data(), turned.size());
        const Eigen::Vector3d h(std::real(one(p, p) - one(q, q)), 2 * std::real(one(p, q)),
                                2 * std::imag(one(p, q)));
        moments += h * h.transpose();
    }
    on_every_instruction_set([&] {
        const auto [xx, xy, yy, xz, yz, zz] =
            kernels::plane_moments(before.data(), size * depth, depth, p, q);
        BOOST_TEST(
            moments.isApprox(Eigen::Matrix3d{ { xx, xy, xz }, { xy, yy, yz }, { xz, yz, zz } }));
        matrix<T> entries = before;
        kernels::rotate_plane(entries.data(), size, size * depth, depth, p, q, 0.8, sine);
        for (int i = 0; i < size; ++i)
            BOOST_TEST(entries.middleRows(i * size + i, size - i)
                           .isApprox(after.middleRows(i * size + i, size - i)));
    });
}

BOOST_AUTO_TEST_CASE_TEMPLATE(score_features_and_slopes_match_their_definitions, T, narrow_types)
{
    using W = wide<T>;
    constexpr int count = kernels::score_feature_count<T>, block = 32, length = 96;
    std::mt19937 random(3);
    const matrix<T> samples = gaussian<T>(random, 1, length);
    // The features of sample t once it has been moved by `nudge`.
    const auto features_at = [&](int t, W nudge) {
        column<W> own = samples.middleCols(t / block * block, block).transpose().template cast<W>();
        const W y = own[t % block] += nudge;
        const auto g = [&](int knee) { return 1 / (std::norm(y) + kernels::score_knees[knee]); };
        column<W> all(9);
        all << y, y * g(0), y * g(1), y * g(2), y * g(3),
            y / (own.squaredNorm() / block + kernels::score_power_floor), g(1), g(2), 1;
        return column<W>(all.head(count));
    };
    matrix<W> expected(count, length);
    column<W> slopes = column<W>::Zero(count);
    for (int t = 0; t < length; ++t) {
        expected.col(t) = features_at(t, 0);
        const auto along = [&](W nudge) -> column<W> {
            return (features_at(t, nudge) - features_at(t, -nudge)) / (2.0 * nudge);
        };
        if constexpr (is_complex<T>)
            slopes += (along(1e-6) + along({ 0, 1e-6 })) / 2;
        else
            slopes += along(1e-6);
    }
    on_every_instruction_set([&] {
        matrix<T> rows(count, length);
        column<double> found(count);
        kernels::score_features<T>(samples.data(), length, block,
                                   (is_complex<T> ? 1.0F : 2.0F) / block, kernels::rows_of(rows),
                                   found.data());
        BOOST_TEST(rows.template cast<W>().isApprox(expected, 1e-5));
        BOOST_TEST(found.isApprox(slopes.real(), 1e-4));
    });
}

} // namespace gr::sparsefusion::testing
