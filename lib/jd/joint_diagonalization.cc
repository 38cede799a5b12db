#include "jd/problem.h"
#include "jd/solvers.h"
#include "jd/starts.h"
#include "support/names.h"
#include "support/require.h"

#include <gnuradio/sparsefusion/joint_diagonalization.h>

namespace gr::sparsefusion {
namespace jd {
namespace {

constexpr std::array<std::string_view, 6> solver_names{ "auto", "jacobi", "gradient",
                                                        "pham", "acdc",   "ffdiag" };

template <class T>
void check_options(const diagonalization_options<T>& options, Index size)
{
    require(options.tolerance >= 0, "tolerance is ", options.tolerance, ", but must be at least 0");
    require(options.max_iterations >= 0, "max_iterations is ", options.max_iterations,
            ", but must be at least 0");
    const matrix<T>& start = options.start;
    if (start.size() == 0)
        return;
    require(start.rows() == size && start.cols() == size, "start is ", start.rows(), " by ",
            start.cols(), ", but the matrices are ", size, " by ", size);
    require(std::isfinite(log_determinant(start)), "start must be finite and invertible");
}

/// Judged by the diagonal, since a whitener is triangular.
template <class T>
bool is_well_conditioned(const matrix<T>& whitener)
{
    constexpr double worst_condition = 1e4; // its square then leaves a double eight digits
    return whitener.norm() < worst_condition * whitener.diagonal().cwiseAbs().minCoeff();
}

template <class T>
estimate<T> at_identity(stack<T> matrices)
{
    const Index size = matrices.size();
    return { matrix<T>::Identity(size, size), std::move(matrices) };
}

/// One run of one solver, from its start to its result.
template <class T>
class solver_run
{
public:
    solver_run(const problem<T>& posed, stack<T> matrices, diagonalization_options<T> options)
        : d_posed(posed), d_options(std::move(options)), d_now(at_identity(std::move(matrices)))
    {
    }

    diagonalization<T> solve(solver method)
    {
        d_result.method = method;
        if (d_now.matrices.count() == 1 || d_now.matrices.size() == 1)
            settle(unitary_start(d_now.matrices));
        else if (method == solver::jacobi || method == solver::gradient)
            solve_unitary(method);
        else
            solve_general(method);
        report();
        return std::move(d_result);
    }

private:
    bool warm() const { return d_options.start.size() > 0; }

    void settle(const matrix<T>& exact)
    {
        d_now.apply(exact);
        d_result.converged = true;
    }

    template <class Step>
    void iterate(const Step& step)
    {
        d_result.converged = false;
        double last = 0;
        while (!d_result.converged && d_result.iterations < d_options.max_iterations) {
            ++d_result.iterations;
            const double size = step(d_options.tolerance);
            // While steps shrink fast, the next can be foreseen: at most twice what their ratio
            // says.
            constexpr double fast_ratio = 0.25;
            const double next = size < fast_ratio * last ? 2 * size * size / last : size;
            d_result.converged = next <= d_options.tolerance;
            last = size;
        }
    }

    void solve_unitary(solver method)
    {
        constexpr Index few_rows = 4; // their sweeps cost less than a start does
        if (warm()) {
            const matrix<T> start = d_options.start.rowwise().normalized();
            d_now.apply(product(hermitian_power(product<T>(start, start.adjoint()), -0.5), start));
        } else if (method == solver::gradient || d_now.matrices.size() > few_rows) {
            d_now.apply(unitary_start(d_now.matrices));
        }
        if (method == solver::jacobi)
            iterate([&](double tolerance) { return jacobi_step(d_now, tolerance); });
        else
            iterate([&](double tolerance) { return gradient_step(d_now, tolerance); });
    }

    void solve_general(solver method)
    {
        const bool pair = d_now.matrices.count() == 2;
        const auto whitener = warm() && !pair ? std::nullopt : definite_whitener(d_now.matrices);
        if (pair && whitener)
            return settle(general_start(d_now.matrices, *whitener));

        matrix<T> start =
            warm() ? matrix<T>(d_options.start.rowwise().normalized())
                   : general_start(d_now.matrices,
                                   whitener ? *whitener : balancing_whitener(d_now.matrices));
        if (method == solver::acdc)
            return solve_acdc(start);
        // Each step rounds by the square of the basis's condition, so a poor one is applied first.
        if (!whitener || !is_well_conditioned(*whitener)) {
            d_now.apply(start);
            start.setIdentity();
        }
        if (method == solver::ffdiag) {
            iterate([&](double) { return ffdiag_step(d_now.matrices, start); });
            return d_now.apply(start);
        }
        pham_descent<T> descent(d_now.matrices, d_posed.weights / d_posed.weights.sum(), start);
        iterate([&](double) { return descent.step(); });
        d_now.apply(descent.basis());
    }

    // AC-DC crawls unless A is near unitary and the start is near A. So it works on whitened
    // matrices, and takes a cold start from a few FFDIAG steps.
    void solve_acdc(matrix<T> start)
    {
        constexpr int most_start_steps = 100;
        for (int step = 0; step < most_start_steps && !warm(); ++step)
            if (!(ffdiag_step(d_now.matrices, start) > d_options.tolerance))
                break;
        const auto whitener = definite_whitener(d_now.matrices);
        d_now.apply(whitener ? *whitener : balancing_whitener(d_now.matrices));
        matrix<T> mixing = product(d_now.basis, inverse(start)).colwise().normalized();
        iterate([&](double) { return acdc_step(d_now.matrices, mixing); });
        d_now.apply(inverse(mixing));
    }

    void report()
    {
        const column<double> scales = d_now.basis.rowwise().squaredNorm().cwiseInverse();
        d_result.diagonalizer = scales.cwiseSqrt().asDiagonal() * d_now.basis;
        d_result.criterion =
            d_posed.scale * d_posed.scale *
            off_diagonal_sum(scales.asDiagonal() * d_now.matrices.energies() * scales.asDiagonal());
        for (const matrix<T>& part : d_posed.antisymmetric)
            d_result.criterion += congruence(d_result.diagonalizer, part).squaredNorm();
    }

    const problem<T>& d_posed;
    const diagonalization_options<T> d_options;
    estimate<T> d_now;
    diagonalization<T> d_result;
};

template <class T>
diagonalization<T> diagonalize(const matrix_maps<T>& matrices,
                               const diagonalization_options<T>& options)
{
    problem<T> posed = pose(matrices, options.weights);
    check_options(options, posed.matrices.size());

    solver method = options.method;
    if (method == solver::automatic || method == solver::pham) {
        const auto indefinite = posed.matrices.first_indefinite();
        if (indefinite)
            require(method == solver::automatic,
                    "pham needs positive definite matrices, but matrix ",
                    posed.origins[*indefinite], " is not; ffdiag takes any");
        method = indefinite ? solver::ffdiag : solver::pham;
    }
    return solver_run<T>(posed, std::move(posed.matrices), options).solve(method);
}

} // namespace
} // namespace jd

solver parse_solver(std::string_view name)
{
    return parse_name<solver>("the solver", name, jd::solver_names);
}

std::string_view name_of(solver method) { return jd::solver_names.at(size_t(method)); }

template <class T>
diagonalization<T> joint_diagonalize(const std::vector<matrix<T>>& matrices,
                                     const diagonalization_options<T>& options)
{
    return jd::diagonalize(jd::maps_of(matrices), options);
}

template <class T>
diagonalization<T> joint_diagonalize(const T* entries, Eigen::Index count, Eigen::Index rows,
                                     Eigen::Index columns,
                                     const diagonalization_options<T>& options)
{
    jd::matrix_maps<T> maps;
    for (Eigen::Index k = 0; k < count; ++k)
        maps.emplace_back(entries + k * rows * columns, rows, columns);
    return jd::diagonalize(maps, options);
}

template <class T>
double amari_index(const matrix<T>& unmixing, const matrix<T>& mixing)
{
    const Eigen::Index size = unmixing.rows();
    require(size > 0 && mixing.cols() == size && unmixing.cols() == mixing.rows(), "unmixing is ",
            size, " by ", unmixing.cols(), " and mixing is ", mixing.rows(), " by ", mixing.cols(),
            ", but they must be sources by channels and channels by sources");
    require(unmixing.allFinite() && mixing.allFinite(), "unmixing or mixing holds NaN or infinity");
    const matrix<double> gains = product(unmixing, mixing).cwiseAbs();
    const auto leakage = [size](const auto& line) {
        return line.maxCoeff() > 0 ? line.sum() / line.maxCoeff() - 1 : size - 1.0;
    };
    double total = 0;
    for (Eigen::Index i = 0; i < size; ++i)
        total += leakage(gains.row(i)) + leakage(gains.col(i));
    return size > 1 ? total / (2 * size * (size - 1)) : 0;
}

#define INSTANTIATE(T)                                                                             \
    template diagonalization<T> joint_diagonalize(const std::vector<matrix<T>>&,                   \
                                                  const diagonalization_options<T>&);              \
    template diagonalization<T> joint_diagonalize(                                                 \
        const T*, Eigen::Index, Eigen::Index, Eigen::Index, const diagonalization_options<T>&);    \
    template double amari_index(const matrix<T>&, const matrix<T>&);
INSTANTIATE(double)
INSTANTIATE(std::complex<double>)
#undef INSTANTIATE

} // namespace gr::sparsefusion
