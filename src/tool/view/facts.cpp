#include <array>
#include <sstream>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halogen/core/text.hpp>
#include <halogen/io/folder/folder_lock.hpp>

#include "files.hpp"
#include "parts.hpp"
#include "reports.hpp"

namespace halogen::tool {
namespace {

using namespace detail;
using Table = std::vector<std::vector<std::string>>;

/// Keeps the last rows that fit a share of the page, even if each letter is written as six.
void add_table(PageData& page, const std::string& name, Table rows) {
    constexpr Index most_letters = 60'000;
    Index letters = 0;
    auto first = rows.end();
    for (; first != rows.begin() && letters < most_letters; --first)
        for (std::string& text : first[-1]) {
            text = abridged(text);
            letters += std::ssize(text) + 1;
        }
    if (first != rows.begin())
        page.thinned.push_back(fmt::format("The table of {} has the last {} of {} rows.", name,
                                           rows.end() - first, rows.size()));
    page.json["tables"][name] = Table(first, rows.end());
}

Table settings_of(const FileHeader& header) {
    const RunRecord& record = header.record;
    const Geometry& grid = record.geometry;
    const Provenance& made = header.provenance;
    const std::array spacing{grid.spacing.x, grid.spacing.y, grid.spacing.z};
    Table rows{{"Size", record.stack().grid_text(grid.size, grid.dims)},
               {grid.is_stretched() ? "Mean spacing" : "Spacing",
                fmt::format("{:.6g}", fmt::join(std::span(spacing).first(grid.dims), ", "))},
               {"Time step", fmt::format("{:.6g}", record.clock.dt)},
               {"Boundary",
                boost::replace_all_copy(boundaries_text(record.boundaries, grid.dims), ",", ", ")},
               {"Seed", std::to_string(record.seed)},
               {"Written", fmt::format("{} by Halogen {}, with {}", made.written, made.version,
                                       counted(made.ranks, "rank"))}};
    if (header.size != grid.size) rows.push_back({"Stored", stored_cells_text(header)});
    return rows;
}

/// A job notes its changes with their steps. Those of a script show only in the files after them.
Table changes_of(const ViewedRun& run, const Notes& notes) {
    Table rows;
    for (const auto& [name, values] : run.parameters)
        for (std::size_t i = 1; i < values.size(); ++i)
            rows.push_back({fmt::format("By step {}, {} had changed from {} to {}", values[i].first,
                                        name, values[i - 1].second, values[i].second)});
    if (const auto noted = notes.find("changes"); noted != notes.end()) {
        std::istringstream lines(noted->second);
        for (std::string line; std::getline(lines, line);) rows.push_back({line});
    }
    return rows;
}

}  // namespace

void add_checkpoints(PageData& page, const ViewedRun& run, const std::string& path) {
    std::vector<ListedFile> files;
    if (is_folder(path))
        files = list_files(path, FileKind::checkpoint);
    else if (run.header && run.header->kind == FileKind::checkpoint)
        files = {{0, path}};
    Table rows;
    for (const ListedFile& file : files) {
        std::string name = file.path.filename(), problem;
        if (const auto own = readable_header(file.path);
            own && run.header && own->run != run.header->run)
            name += ", of another run";
        try {
            problem = check_file(file.path).problem;
        } catch (const InputError& error) {
            problem = error.what();
        }
        if (const std::string start = file.path.string() + ": "; problem.starts_with(start))
            problem.erase(0, start.size());
        // A running job removes its old checkpoints.
        if (problem.empty() || std::filesystem::exists(file.path)) rows.push_back({name, problem});
    }
    add_table(page, "checkpoints", rows);
}

void add_facts(PageData& page, const ViewedRun& run, const std::string& path) {
    page.json["path"] = abridged(path);
    page.json["running"] = is_folder(path) && FolderLock::is_held(path);
    page.json["model"] = run.header ? abridged(run.header->model) : "";
    if (!run.header) return;

    const FileHeader& header = *run.header;
    Table parameters, notes;
    for (const Parameter& one : header.record.parameters)
        parameters.push_back({one.name, boost::replace_all_copy(one.text(), ",", ", ")});
    for (const auto& [name, value] : header.record.values)
        notes.push_back({name, fmt::format("{}", value)});
    for (const auto& [name, text] : header.notes)
        if (name != "changes" && !text.empty()) notes.push_back({name, text});
    add_table(page, "settings", settings_of(header));
    add_table(page, "parameters", parameters);
    add_table(page, "changes", changes_of(run, header.notes));
    add_table(page, "notes", notes);
}

}  // namespace halogen::tool
