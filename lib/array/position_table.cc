#include "array/position_table.h"

#include "support/require.h"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace gr::sparsefusion::antennas {
namespace {

std::string_view trimmed(std::string_view text, std::string_view padding = " \t\"")
{
    text.remove_prefix(std::min(text.find_first_not_of(padding), text.size()));
    return text.substr(0, text.find_last_not_of(padding) + 1);
}

std::vector<std::string_view> split_at(std::string_view text, char separator)
{
    std::vector<std::string_view> pieces;
    bool is_quoted = false;
    for (size_t first = 0, end = 0; end <= text.size(); ++end) {
        if (end == text.size() || (text[end] == separator && !is_quoted)) {
            if (end > first || separator != ' ')
                pieces.push_back(trimmed(text.substr(first, end - first)));
            first = end + 1;
        } else if (text[end] == '"') {
            is_quoted = !is_quoted;
        }
    }
    while (!pieces.empty() && pieces.back().empty())
        pieces.pop_back();
    return pieces;
}

std::optional<double> metres_per(std::string_view unit)
{
    for (const auto& [name, metres] : { std::pair("m", 1.0), { "cm", 0.01 }, { "mm", 0.001 } })
        if (unit == name)
            return metres;
    return std::nullopt;
}

/// A comma that was left in a cell is a decimal one.
std::optional<double> length_in(std::string_view cell, double default_unit)
{
    std::string text(cell.substr(cell.substr(0, 1) == "+"));
    std::replace(text.begin(), text.end(), ',', '.');
    double number = 0;
    const auto [rest, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    const std::string_view suffix = trimmed(rest);
    const auto unit = suffix.empty() ? default_unit : metres_per(suffix);
    if (error != std::errc() || !unit || !std::isfinite(number))
        return std::nullopt;
    return number * *unit;
}

struct table_line {
    size_t number;
    std::vector<std::string_view> cells;
};

/// The lines that hold anything. The first of them shows the separator.
std::vector<table_line> lines_of(std::string_view text)
{
    std::vector<table_line> lines;
    char separator = 0;
    for (size_t first = 0, number = 1; first < text.size(); ++number) {
        const size_t end = std::min(text.find_first_of("\r\n", first), text.size());
        std::string_view line = text.substr(first, end - first);
        first = end + (text.substr(end, 2) == "\r\n" ? 2 : 1);
        line = trimmed(line.substr(0, line.find('#')), " ");
        if (trimmed(line, " \t\",;").empty() || line.substr(0, 4) == "sep=")
            continue;
        for (const char candidate : { ';', '\t', ',', ' ' })
            if (!separator && (candidate == ' ' || split_at(line, candidate).size() > 1))
                separator = candidate;
        lines.push_back({ number, split_at(line, separator) });
    }
    return lines;
}

/// Where a coordinate stands in a row, and its unit in metres.
struct coordinate_column {
    size_t cell;
    double unit;
};
using table_layout = std::array<std::optional<coordinate_column>, 3>;

table_layout layout_from_heading(const table_line& heading)
{
    table_layout layout;
    for (size_t cell = 0; cell < heading.cells.size(); ++cell) {
        std::string name(heading.cells[cell]);
        std::transform(name.begin(), name.end(), name.begin(),
                       [](unsigned char letter) { return std::tolower(letter); });
        const size_t axis = std::string_view("xyz").find(name[0]);
        if (axis == std::string_view::npos || std::isalpha(static_cast<unsigned char>(name[1])))
            continue;
        const std::string_view suffix = trimmed(std::string_view(name).substr(1), " _()[]/");
        const auto unit = suffix.empty() ? 1.0 : metres_per(suffix);
        require(unit.has_value(), "the column '", heading.cells[cell], "' must be in m, cm or mm");
        require(!layout[axis], "two columns are named ", name[0]);
        layout[axis] = { cell, *unit };
    }
    require(layout[0] && layout[1], "line ", heading.number,
            " is neither a position nor a heading that names the columns x and y");
    return layout;
}

table_layout layout_without_heading(const std::vector<table_line>& lines)
{
    const size_t columns = lines[0].cells.size();
    require(columns == 2 || columns == 3, "line ", lines[0].number, " has ", columns,
            " values; give x, y and perhaps z, or a heading that names those columns");
    const auto counts_from = [&](size_t number) {
        return std::all_of(lines.begin(), lines.end(), [&](const table_line& line) {
            return !line.cells.empty() && line.cells[0] == std::to_string(number++);
        });
    };
    require(!counts_from(0) && !counts_from(1),
            "the first column may be x or the antennas' numbers; add a heading that names x and y");
    table_layout layout;
    for (size_t axis = 0; axis < columns; ++axis)
        layout[axis] = { axis, 1 };
    return layout;
}

} // namespace

std::optional<double> read_length(std::string_view text) { return length_in(trimmed(text), 1); }

std::vector<antenna_array::point> read_position_table(std::string_view text)
{
    const std::vector<table_line> lines = lines_of(text);
    require(!lines.empty(), "it holds no positions");
    const auto& first = lines[0].cells;
    const bool has_heading = std::none_of(first.begin(), first.end(), read_length);
    const table_layout layout =
        has_heading ? layout_from_heading(lines[0]) : layout_without_heading(lines);

    std::vector<antenna_array::point> positions;
    for (auto line = lines.begin() + has_heading; line != lines.end(); ++line) {
        require(line->cells.size() <= first.size(), "line ", line->number, " has ",
                line->cells.size(), " values, but line ", lines[0].number, " has ", first.size());
        antenna_array::point& position = positions.emplace_back();
        for (size_t axis = 0; axis < 3; ++axis) {
            if (!layout[axis])
                continue;
            const auto [cell, unit] = *layout[axis];
            require(cell < line->cells.size(), "line ", line->number, " has no ", "xyz"[axis]);
            const auto length = length_in(line->cells[cell], unit);
            require(length.has_value(), "on line ", line->number, ", ", "xyz"[axis], " is '",
                    line->cells[cell].substr(0, 40), "', which is no length");
            position[axis] = *length;
        }
    }
    return positions;
}

} // namespace gr::sparsefusion::antennas
