#include <gnuradio/sparsefusion/scan_event.h>

#include <nlohmann/json.hpp>

#include <charconv>
#include <cmath>
#include <ctime>

namespace gr::sparsefusion {
namespace {

template <class T>
field_value value_of(const std::optional<T>& maybe)
{
    if (!maybe)
        return {};
    if constexpr (std::is_integral_v<T>)
        return static_cast<uint64_t>(*maybe);
    else
        return *maybe;
}

/// In place of a number of decimals: the measure is Unix seconds.
constexpr int as_date = -1;

struct field_definition {
    const char* name;
    int decimals;
    field_value (*read)(const scan_event&);
};

#define FIELD(name, decimals, value)                                                               \
    field_definition                                                                               \
    {                                                                                              \
        name, decimals, [](const scan_event& e) -> field_value { return value; }                   \
    }

const std::array field_definitions{
    FIELD("source", 0, e.source),
    FIELD("start", 9, e.start),
    FIELD("duration", 9, e.duration),
    FIELD("offset", 1, e.offset),
    FIELD("bandwidth", 1, e.bandwidth),
    FIELD("label", 0, value_of(e.verdict.label)),
    FIELD("score", 4, e.verdict.score),
    FIELD("level", 1, e.level),
    FIELD("frequency", 1, value_of(e.frequency)),
    FIELD("time", as_date, value_of(e.time)),
    FIELD("snr", 1, e.snr),
    FIELD("azimuth", 2, e.direction ? e.direction->azimuth : field_value()),
    FIELD("azimuth_error", 2, e.direction ? e.direction->azimuth_error : field_value()),
    FIELD("elevation", 1, e.direction ? value_of(e.direction->elevation) : field_value()),
    FIELD("crowded", 0, e.is_crowded),
    FIELD("nearest", 0, value_of(e.verdict.nearest)),
    FIELD("example", 0, value_of(e.verdict.example)),
    FIELD("disagreeing", 0, e.verdict.disagreeing),
    FIELD("symbol_rate", 1, value_of(e.verdict.symbol_rate)),
    FIELD("kind", 0, value_of(e.verdict.kind)),
};

#undef FIELD

/// With no zeros at the end but the one after the point.
std::string decimal_text(double value, int decimals)
{
    std::array<char, 330> digits; // holds the largest double
    char* end = std::to_chars(digits.begin(), digits.end(), value, std::chars_format::fixed,
                              std::max(decimals, 1))
                    .ptr;
    while (end[-1] == '0' && end[-2] != '.')
        --end;
    return { digits.data(), end };
}

/// Nothing outside the years 1970 to 9999.
field_value date_of(double seconds)
{
    constexpr double year_10000 = 253'402'300'800;
    if (!(seconds >= 0 && seconds < year_10000))
        return {};
    const long long microseconds = std::llround(std::fmod(seconds, 1) * 1e6);
    const std::time_t whole = static_cast<std::time_t>(seconds) + microseconds / 1'000'000;
    std::tm date{};
    gmtime_r(&whole, &date);
    std::array<char, 64> text;
    const size_t length = std::strftime(text.data(), text.size(), "%Y-%m-%dT%H:%M:%S", &date);
    std::snprintf(&text[length], text.size() - length, ".%06lldZ", microseconds % 1'000'000);
    return std::string(text.data());
}

/// A value as text. `spell` does the texts, in which the formats differ.
template <class Spell>
std::string field_text(const field_value& value, int decimals, const char* nothing, Spell spell)
{
    return std::visit(
        [&](const auto& held) -> std::string {
            using type = std::decay_t<decltype(held)>;
            if constexpr (std::is_same_v<type, std::monostate>)
                return nothing;
            else if constexpr (std::is_same_v<type, bool>)
                return held ? "true" : "false";
            else if constexpr (std::is_same_v<type, uint64_t>)
                return std::to_string(held);
            else if constexpr (!std::is_same_v<type, double>)
                return spell(held);
            else if (decimals == as_date)
                return field_text(date_of(held), 0, nothing, spell);
            else
                return std::isfinite(held) ? decimal_text(held, decimals) : nothing;
        },
        value);
}

struct json_spelling {
    template <class Texts>
    std::string operator()(const Texts& texts) const
    {
        return nlohmann::json(texts).dump(-1, ' ', true, nlohmann::json::error_handler_t::replace);
    }
};

struct csv_spelling {
    std::string operator()(const std::string& text) const
    {
        const size_t sign = text.find_first_of("=+-@");
        const bool is_formula =
            text.find_first_of("\t\r") == 0 ||
            (sign != std::string::npos && sign == text.find_first_not_of(" \t\r\n"));
        std::string cell = is_formula ? "'" : "";
        for (const char letter : text)
            cell.append(letter == '"' ? 2 : 1, letter);
        return cell.find_first_of(",\"\r\n") == std::string::npos ? cell : '"' + cell + '"';
    }

    std::string operator()(const std::vector<std::string>& texts) const
    {
        std::string joined;
        for (const std::string& text : texts)
            joined.append(joined.empty() ? "" : "; ") += text;
        return (*this)(joined);
    }
};

} // namespace

const std::vector<std::string>& event_field_names()
{
    static const std::vector<std::string> names = [] {
        std::vector<std::string> all;
        all.reserve(field_definitions.size());
        for (const field_definition& field : field_definitions)
            all.emplace_back(field.name);
        return all;
    }();
    return names;
}

event_fields fields_of(const scan_event& event)
{
    event_fields fields;
    fields.reserve(field_definitions.size());
    for (const field_definition& field : field_definitions)
        fields.push_back(field.read(event));
    return fields;
}

std::string json_line(const event_fields& fields)
{
    std::string line;
    for (size_t i = 0; i < field_definitions.size(); ++i)
        line.append(i == 0 ? "{\"" : ", \"").append(field_definitions[i].name).append("\": ") +=
            field_text(fields.at(i), field_definitions[i].decimals, "null", json_spelling());
    return line + '}';
}

std::string csv_line(const event_fields& fields)
{
    std::string line;
    for (size_t i = 0; i < field_definitions.size(); ++i)
        line.append(i == 0 ? "" : ",") +=
            field_text(fields.at(i), field_definitions[i].decimals, "", csv_spelling());
    return line;
}

} // namespace gr::sparsefusion
