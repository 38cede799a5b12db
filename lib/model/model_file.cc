#include <gnuradio/sparsefusion/model.h>

#include "model/example_set.h"
#include "model/model_format.h"
#include "support/files.h"
#include "support/require.h"

#include <algorithm>
#include <system_error>

namespace gr::sparsefusion {
namespace {

namespace fs = std::filesystem;

bool holds_data(const fs::path& path) { return fs::is_regular_file(path) && !fs::is_empty(path); }

std::optional<model> model_at(const fs::path& path)
{
    try {
        return model::load(path);
    } catch (const std::invalid_argument&) {
        return std::nullopt;
    }
}

/// What would be lost with the file. Examples from recordings are not, if the new model has learnt
/// their label from recordings too: that is a new training, and the recordings are still there.
std::optional<std::string> loss_of(const fs::path& path, const model& saved)
{
    const auto earlier = model_at(path);
    if (!earlier)
        return "is not a model that this version reads";
    if (const auto gone = models::missing_from(saved.labels(), earlier->labels()); !gone.empty())
        return "has labels that the new one lacks (" + models::listed(gone) + ")";
    std::set<std::string_view> retrained;
    for (const example& known : saved.examples)
        if (!known.group.empty())
            retrained.insert(known.label);
    const models::example_set kept(saved);
    size_t lost = 0;
    for (const example& known : earlier->examples)
        lost += !kept.holds(known) && (known.group.empty() || !retrained.count(known.label));
    if (lost == 0)
        return std::nullopt;
    return "has " + std::to_string(lost) + (lost == 1 ? " example" : " examples") +
           " that the new one lacks";
}

/// Copies the file to NAME.1.SUFFIX, or to the next free number.
fs::path keep_copy(const fs::path& path)
{
    for (size_t number = 1;; ++number) {
        fs::path copy = path;
        copy.replace_extension(std::to_string(number) + path.extension().string());
        if (fs::exists(fs::symlink_status(copy)))
            continue;
        try {
            fs::copy_file(path, copy);
        } catch (const fs::filesystem_error& error) {
            if (error.code() == std::errc::file_exists) // another save took the name meanwhile
                continue;
            std::remove(copy.c_str());
            throw;
        }
        return copy;
    }
}

/// The last `count` parts of an absolute path. Any other group stays as it is.
std::string tail_of(const std::string& group, size_t count)
{
    if (group.empty() || group.front() != '/')
        return group;
    size_t cut = group.size();
    for (; count > 0 && cut > 0; --count)
        cut = group.rfind('/', cut - 1);
    return group.substr(cut + 1);
}

/// Models are shared, and their recordings' folders are their owner's business.
model without_folders(model saved)
{
    std::set<std::string> groups, tails;
    size_t deepest = 0, parts = 0;
    for (const example& known : saved.examples) {
        groups.insert(known.group);
        deepest =
            std::max<size_t>(deepest, std::count(known.group.begin(), known.group.end(), '/'));
    }
    while (tails.size() < groups.size() && parts < deepest) {
        tails.clear();
        ++parts;
        for (const std::string& group : groups)
            tails.insert(tail_of(group, parts));
    }
    for (example& known : saved.examples)
        known.group = tail_of(known.group, parts);
    return saved;
}

} // namespace

void model::check_destination(const std::string& path)
{
    require(fs::path(path).extension() == ".model" || !holds_data(path) || model_at(path), path,
            " is in the way, and is not a model");
}

std::optional<kept_file> model::save(const std::string& path, bool keep_earlier) const
{
    try {
        check_destination(path);
        const model shared = without_folders(*this);
        const std::string bytes = models::encode_model(shared);
        std::optional<kept_file> kept;
        if (holds_data(path))
            if (const auto loss = loss_of(path, shared); loss || keep_earlier)
                kept = { keep_copy(path), loss.value_or("was asked to stay") };
        try {
            replace_file(path, bytes);
        } catch (const std::system_error&) {
            if (kept) // the file itself is still there
                std::remove(kept->path.c_str());
            throw;
        }
        return kept;
    } catch (const std::system_error& error) {
        throw std::system_error(error.code(), "cannot write the model " + path);
    }
}

model model::load(const std::string& path)
{
    try {
        const open_file file(std::fopen(path.c_str(), "rb"));
        check_call(file != nullptr);
        std::string bytes;
        read_up_to(file.get(), models::model_preamble_size, bytes);
        read_up_to(file.get(), models::encoded_model_size(bytes) + 1, bytes);
        return models::decode_model(bytes);
    } catch (const std::system_error& error) {
        throw std::system_error(error.code(), "cannot read the model " + path);
    } catch (const std::invalid_argument& error) {
        throw std::invalid_argument("cannot read the model " + path + ": " + error.what());
    }
}

} // namespace gr::sparsefusion
