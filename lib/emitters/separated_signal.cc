#include "emitters/separated_signal.h"

#include "support/fourier.h"

namespace gr::sparsefusion::events {

/// By one transform, in which each of the filters' bins has `fine` points.
matrix<sample> separated_signal::through(const passband& other, const span& wanted) const
{
    const span own = values_for(wanted);
    const int64_t lead = own.begin + first - filter.values_for(wanted).begin;
    const int64_t fine = power_of_two_from(
        static_cast<double>(filter.values_for(wanted).length()) / filter.bins.length() + 1);
    const int64_t size = fine * filter.bins.length(), other_size = fine * other.bins.length();

    matrix<sample> signal = matrix<sample>::Zero(1, size), bins(1, size);
    signal.middleCols(lead, own.length()) = values.middleCols(own.begin, own.length());
    fourier_transform(static_cast<int>(size))(signal.data(), bins.data());

    signal.setZero(1, other_size);
    const int64_t circle = filter.bins.length() * filter.decimation;
    const int64_t shift = fine * (other.bins.beside(filter.bins, circle).begin - filter.bins.begin);
    for (int64_t point = 0; point < other_size; ++point)
        if (const int64_t from = (point + shift) & (fine * circle - 1); from < size)
            signal(0, (point + other_size / 2) & (other_size - 1)) =
                bins(0, (from + size / 2) & (size - 1)) * (other.gains[point / fine] / size);
    bins.resize(1, other_size);
    fourier_transform(static_cast<int>(other_size), fourier_transform::backward)(signal.data(),
                                                                                 bins.data());
    return bins.leftCols(other.values_for(wanted).length());
}

} // namespace gr::sparsefusion::events
