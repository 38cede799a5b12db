#include "blocks/matrix_messages.h"

#include "support/require.h"

namespace gr::sparsefusion {
namespace {

template <class T>
std::vector<std::complex<double>> as_complex(const std::vector<T>& values)
{
    return { values.begin(), values.end() };
}

std::vector<std::complex<double>> row_from(const pmt::pmt_t& row)
{
    if (pmt::is_f32vector(row))
        return as_complex(pmt::f32vector_elements(row));
    if (pmt::is_f64vector(row))
        return as_complex(pmt::f64vector_elements(row));
    if (pmt::is_c32vector(row))
        return as_complex(pmt::c32vector_elements(row));
    require(pmt::is_c64vector(row),
            "a matrix's rows must be uniform vectors of floating-point numbers");
    return pmt::c64vector_elements(row);
}

} // namespace

std::vector<pmt::pmt_t> elements_of(const pmt::pmt_t& sequence)
{
    require(pmt::is_vector(sequence) || pmt::is_tuple(sequence), "expected a vector or a tuple");
    const pmt::pmt_t tuple = pmt::to_tuple(sequence);
    std::vector<pmt::pmt_t> elements(pmt::length(tuple));
    for (size_t i = 0; i < elements.size(); ++i)
        elements[i] = pmt::tuple_ref(tuple, i);
    return elements;
}

matrix<std::complex<double>> matrix_from(const pmt::pmt_t& rows)
{
    const auto elements = elements_of(rows);
    require(!elements.empty(), "a matrix has no rows");
    matrix<std::complex<double>> values(elements.size(), row_from(elements[0]).size());
    for (Eigen::Index i = 0; i < values.rows(); ++i) {
        const auto row = row_from(elements[i]);
        require(Eigen::Index(row.size()) == values.cols(), "a matrix's rows differ in length");
        std::copy(row.begin(), row.end(), values.row(i).data());
    }
    return values;
}

bool is_complex_matrix(const pmt::pmt_t& rows)
{
    const pmt::pmt_t first = elements_of(rows).at(0);
    return pmt::is_c32vector(first) || pmt::is_c64vector(first);
}

} // namespace gr::sparsefusion
