#include "array/geometry_file.h"

#include "array/position_table.h"
#include "support/require.h"

#include <nlohmann/json.hpp>

namespace gr::sparsefusion::antennas {
namespace {

using nlohmann::json;

constexpr const char* sigmf_geometry = "spatial:element_geometry";

antenna_array::point point_from(const json& entry)
{
    const json& numbers = entry.is_object() ? entry.value("point", json()) : entry;
    const auto is_number = [](const json& value) { return value.is_number(); };
    require(numbers.is_array() && (numbers.size() == 2 || numbers.size() == 3) &&
                std::all_of(numbers.begin(), numbers.end(), is_number),
            "each antenna's position must be a list of x, y and perhaps z");
    return { numbers[0], numbers[1], numbers.size() == 3 ? numbers[2].get<double>() : 0 };
}

const json& positions_in(const json& document)
{
    if (document.is_array())
        return document;
    if (document.contains("captures"))
        for (const json& capture : document["captures"])
            if (capture.contains(sigmf_geometry))
                return capture[sigmf_geometry];
    require(document.contains("positions"), "it has neither 'positions' nor '", sigmf_geometry,
            "'");
    return document["positions"];
}

matrix<std::complex<double>> gains_from(const json& rows)
{
    const auto values = rows.get<std::vector<std::vector<std::array<double, 2>>>>();
    require(!values.empty() && !values[0].empty(), "'gains' is empty");
    for (const auto& row : values)
        require(row.size() == values[0].size(), "the antennas' lists of gains differ in length");
    matrix<std::complex<double>> gains(values.size(), values[0].size());
    for (size_t m = 0; m < values.size(); ++m)
        for (size_t step = 0; step < values[m].size(); ++step)
            gains(m, step) = { values[m][step][0], values[m][step][1] };
    return gains;
}

manifold from_json(std::string_view text)
try {
    const json document = json::parse(text);
    manifold array;
    for (const json& entry : positions_in(document))
        array.positions.push_back(point_from(entry));
    if (document.contains("gains")) {
        array.gains = gains_from(document["gains"]);
        array.calibrated_at = document.at("frequency");
    }
    return array;
} catch (const json::exception& error) {
    const std::string_view reason = error.what(); // "[json.exception.kind] reason"
    throw std::invalid_argument("its JSON is faulty:" +
                                std::string(reason.substr(reason.find(']') + 1)));
}

/// A JSON list with an entry on each line.
std::string listed(const std::vector<json>& entries)
{
    std::string text;
    for (const json& entry : entries)
        text += (text.empty() ? "[\n    " : ",\n    ") + entry.dump();
    return text + "\n  ]";
}

} // namespace

std::string encode_geometry(const manifold& array)
{
    std::string text =
        "{\n  \"positions\": " + listed({ array.positions.begin(), array.positions.end() });
    if (array.gains.size() > 0) {
        std::vector<json> rows(array.size());
        for (size_t m = 0; m < array.size(); ++m)
            for (const std::complex<double>& gain : array.gains.row(m))
                rows[m].push_back({ gain.real(), gain.imag() });
        text += ",\n  \"frequency\": " + json(array.calibrated_at).dump() +
                ",\n  \"gains\": " + listed(rows);
    }
    return text + "\n}\n";
}

manifold decode_geometry(std::string_view text)
{
    const std::string_view mark = "\xEF\xBB\xBF";
    const std::string_view plain = text.substr(text.substr(0, 3) == mark ? 3 : 0);
    require(plain.find('\0') == std::string::npos, "it is not text; save it as UTF-8");
    const size_t first = plain.find_first_not_of(" \t\r\n");
    require(first != std::string::npos, "it is empty");
    if (plain[first] == '{' || plain[first] == '[')
        return from_json(plain);
    return { read_position_table(plain), {}, 0 };
}

} // namespace gr::sparsefusion::antennas
