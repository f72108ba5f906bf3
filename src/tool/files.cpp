#include "files.hpp"

#include <cmath>
#include <map>

#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halogen/core/text.hpp>
#include <halogen/io/format/checksum.hpp>
#include <halogen/io/format/sums_header.hpp>

#include "terminal.hpp"

namespace halogen::tool {

using namespace detail;

std::vector<ListedFile> files_of_one_run(const std::string& folder, FileKind kind) {
    std::vector<ListedFile> files = list_files(folder, kind);
    std::map<std::string, std::string> examples;  // By run.
    for (const ListedFile& file : files)
        if (const auto header = readable_header(file.path))
            examples.emplace(header->run, file.path.filename());
    if (examples.size() > 1)
        throw InputError(fmt::format(
            "{} holds {}s of different runs, such as {} and {}: name one file, or move one run's "
            "files away",
            folder, kind_name(kind), examples.begin()->second, examples.rbegin()->second));
    return files;
}

bool is_folder(const std::string& path) {
    std::error_code reported_on_opening;
    return std::filesystem::is_directory(path, reported_on_opening);
}

std::vector<std::string> series_of(const std::string& path) {
    if (!is_folder(path)) return {path};
    std::vector<std::string> paths;
    for (const FileKind kind : {FileKind::snapshot, FileKind::checkpoint}) {
        for (const ListedFile& file : files_of_one_run(path, kind)) paths.push_back(file.path);
        if (!paths.empty()) return paths;
    }
    throw InputError(fmt::format("{} holds no snapshot or checkpoint", path));
}

namespace {

StoredFile one_member_of(StoredFile file, std::optional<int> member) {
    const std::string path = file.path();
    if (member) file.choose_member(*member);
    if (const int members = file.header().record.members; members > 0)
        throw InputError(fmt::format("{} has {}: choose one with --member, counted from 0", path,
                                     counted(members, "member")));
    return file;
}

/// Frequencies are shown with six digits, so those are enough to name one.
int frequency_index(const std::string& path, const std::vector<double>& known,
                    std::optional<double> asked) {
    if (!asked && known.size() == 1) return 0;
    const auto distance = [&](double one) { return std::abs(one - asked.value_or(NAN)); };
    const auto nearest = std::ranges::min_element(known, {}, distance);
    if (!(distance(*nearest) <= 1e-5 * std::abs(*nearest)))
        throw InputError(fmt::format("{} has the frequencies {:.6g}: choose one with --frequency",
                                     path, fmt::join(known, ", ")));
    return static_cast<int>(nearest - known.begin());
}

}  // namespace

StoredFile open_results(const std::string& path, std::optional<int> member,
                        std::optional<double> frequency) {
    StoredFile file = one_member_of(StoredFile(path, true), member);
    if (file.sums() != nullptr && !file.sums()->frequencies.empty())
        file.choose_frequency(frequency_index(path, file.sums()->frequencies, frequency));
    else if (frequency)
        throw InputError(path + " holds no spectra, and so takes no --frequency");
    return file;
}

std::string moment_of(const StoredFile& file) {
    const RunRecord& record = file.header().record;
    const SumsHeader* sums = file.sums();
    if (sums == nullptr) return fmt::format("step {}", record.step);
    std::string span = fmt::format("time {:.6g} to {:.6g}", sums->first_time, record.time());
    if (sums->frequencies.empty()) return span;
    return fmt::format("frequency {:.6g}, {}", sums->frequencies[sums->chosen], span);
}

StoredFile open_latest(const std::string& path, std::optional<int> member) {
    return one_member_of(StoredFile(series_of(path).back()), member);
}

std::string stored_cells_text(const FileHeader& header) {
    const int dims = header.record.geometry.dims;
    return fmt::format("{} cells from {} in steps of {}", size_text(header.size, dims),
                       position_text(header.first, dims), position_text(header.stride, dims));
}

std::string label_of(const StoredField& field) {
    return field.role == FieldRole::previous ? "previous/" + field.name : field.name;
}

std::vector<int> choose_fields(const StoredFile& file, const std::vector<std::string>& labels) {
    const auto& fields = file.header().fields;
    std::vector<int> chosen;
    for (int i = 0; labels.empty() && i < std::ssize(fields); ++i) chosen.push_back(i);
    for (const std::string& label : labels) {
        const auto found = std::find_if(fields.begin(), fields.end(), [&](const auto& field) {
            return label_of(field) == label;
        });
        chosen.push_back(found == fields.end() ? file.find(label)
                                               : static_cast<int>(found - fields.begin()));
    }
    return chosen;
}

Coord run_cell(const FileHeader& header, Coord stored) {
    const Coord stride = header.stride;
    stored = header.stack().within(stored);
    return header.first + Coord{stored.x * stride.x, stored.y * stride.y, stored.z * stride.z};
}

std::pair<int, int> stored_range(const StoredFile& file, int axis, Index low, Index high) {
    const FileHeader& header = file.header();
    const Geometry& grid = header.record.geometry;
    const char name = "xyz"[axis];
    const std::string asked = high == low + 1 ? fmt::format("{}={}", name, low)
                                              : fmt::format("{}={}:{}", name, low, high);
    if (low < 0 || low >= grid.size[axis] || high > grid.size[axis])
        throw InputError(
            fmt::format("{} is outside the {} grid", asked, size_text(grid.size, grid.dims)));
    if (high <= low) throw InputError(asked + " holds no cell");
    const auto place = [&](Index cell) {
        const Index steps = ceil_div<Index>(cell - header.first[axis], header.stride[axis]);
        return static_cast<int>(std::clamp<Index>(steps, 0, header.size[axis]));
    };
    if (place(low) == place(high))
        throw InputError(fmt::format("{} does not hold {}: it has {} from {} to {} in steps of {}",
                                     file.path().string(), asked, name, header.first[axis],
                                     run_cell(header, header.size - Coord{1, 1, 1})[axis],
                                     header.stride[axis]));
    return {place(low), place(high)};
}

Index slab_cells(Index cell_bytes) { return std::max<Index>((Index{4} << 20) / cell_bytes, 1); }

ScalarType number_type(const FieldInfo& field) {
    return field.type == ScalarType::boolean ? ScalarType::u8 : field.type;
}

const std::vector<std::byte>& FieldStream::read(const Box& slab) {
    bytes_.resize(slab.count() * info().cell_bytes());
    file_.read(field_, slab, bytes_.data());
    checksum_ += checksum_box(info(), file_.header().whole().high, slab, bytes_.data());
    return bytes_;
}

void FieldStream::finish() const {
    if (file_.sums() != nullptr) return;
    if (file_.shows_all() ? checksum_ != info().checksum : !file_.verifies(field_))
        warn(fmt::format("{}: {} does not match its checksum: it is damaged, or was edited",
                         file_.path().string(), label_of(info())));
}

std::string extension_of(const std::string& path) {
    return boost::to_lower_copy(std::filesystem::path(path).extension().string());
}

}  // namespace halogen::tool
