#include <ranges>
#include <tuple>

#include <fmt/format.h>

#include <halogen/core/text.hpp>
#include <halogen/io/folder/folder_lock.hpp>
#include <halogen/io/format/header_io.hpp>

#include "commands.hpp"
#include "files.hpp"
#include "reports.hpp"
#include "terminal.hpp"

namespace halogen::tool {
namespace {

using namespace detail;
using Rows = std::vector<std::vector<std::string>>;

std::string steps_text(const std::vector<Index>& steps) {
    if (steps.empty()) return "none";
    if (steps.size() == 1) return fmt::format("1, at step {}", steps.front());
    return fmt::format("{}, from step {} to {}", steps.size(), steps.front(), steps.back());
}

void say_section(const char* title, const Rows& rows) {
    if (rows.empty()) return;
    say(title);
    say_table(rows, "  ");
}

void describe(const std::string& path, const FileHeader& header) {
    const RunRecord& record = header.record;
    const Geometry& grid = record.geometry;
    const Provenance& made = header.provenance;
    Rows rows{{kind_name(header.kind), path},
              {"model", header.model},
              {"step", std::to_string(record.step)},
              {"time", fmt::format("{} (dt {})", record.time(), record.clock.dt)},
              {"size", size_text(grid.size, grid.dims)}};
    if (record.members > 0) rows.push_back({"members", std::to_string(record.members)});
    if (header.size != grid.size) rows.push_back({"stored", stored_cells_text(header)});
    rows.push_back({"spacing", position_text(grid.spacing, grid.dims)});
    rows.push_back({"origin", position_text(grid.origin, grid.dims)});
    for (int axis = 0; axis < grid.dims; ++axis) {
        if (!grid.is_stretched(axis)) continue;
        const auto [least, most] =
            std::ranges::minmax(std::views::iota(0, grid.size[axis]) |
                                std::views::transform([&](int i) { return grid.width(axis, i); }));
        rows.push_back({"stretched", fmt::format("{}, with widths from {:.6g} to {:.6g}",
                                                 "xyz"[axis], least, most)});
    }
    rows.push_back({"boundary", boundaries_text(record.boundaries, grid.dims)});
    rows.push_back({"seed", std::to_string(record.seed)});
    rows.push_back(
        {"written", fmt::format("{} on {} by Halogen {} with {} rank{}", made.written, made.host,
                                made.version, made.ranks, made.ranks == 1 ? "" : "s")});
    say_table(rows);

    Rows fields, parameters, values, notes;
    for (const StoredField& field : header.fields)
        fields.push_back(
            {label_of(field), field.type_text(), std::string(role_name(field.role)),
             field.stagger == Point{} ? "" : "offset " + position_text(field.stagger, grid.dims)});
    for (const Parameter& parameter : record.parameters)
        parameters.push_back({parameter.name, abridged(parameter.text())});
    for (const auto& [name, value] : record.values)
        values.push_back({name, fmt::format("{}", value)});
    for (const auto& [name, text] : header.notes)
        for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
            end = std::min(text.find('\n', start), text.size());
            notes.push_back({start == 0 ? name : "", text.substr(start, end - start)});
        }
    say_section("fields", fields);
    say_section("parameters", parameters);
    say_section("values", values);
    say_section("notes", notes);
}

/// The folder, and its newest file that can be opened.
InfoReport inspect_folder(const std::string& path) {
    FolderReport folder{path, FolderLock::is_held(path), {}, {}};
    std::vector<ListedFile> files;
    for (const FileKind kind : {FileKind::snapshot, FileKind::checkpoint})
        for (const ListedFile& file : files_of_one_run(path, kind)) {
            (kind == FileKind::snapshot ? folder.snapshots : folder.checkpoints)
                .push_back(file.step);
            files.push_back(file);
        }
    std::sort(files.begin(), files.end(),
              [](auto& a, auto& b) { return std::tie(a.step, a.path) > std::tie(b.step, b.path); });
    for (const ListedFile& file : files) {
        try {
            return {file.path, StoredFile(file.path).header(), folder};
        } catch (const InputError& error) {
            warn(error.what());
        }
    }
    if (folder.running) return {{}, {}, folder};
    throw InputError(fmt::format("{} holds no {}snapshot or checkpoint", path,
                                 files.empty() ? "" : "readable "));
}

}  // namespace

void info(const std::string& path, bool json) {
    if (!is_folder(path) && info_of_input(path, json)) return;
    const InfoReport report =
        is_folder(path) ? inspect_folder(path) : InfoReport{path, StoredFile(path).header(), {}};
    if (json) return print_json(report);
    if (const auto& folder = report.folder) {
        say_table({{"folder", folder->path},
                   {"job", folder->running ? "running" : "none"},
                   {"snapshots", steps_text(folder->snapshots)},
                   {"checkpoints", steps_text(folder->checkpoints)}});
        if (report.header) say("");
    }
    if (report.header) describe(report.path, *report.header);
}

}  // namespace halogen::tool
