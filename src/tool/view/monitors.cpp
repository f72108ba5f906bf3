#include <cstdlib>
#include <fstream>

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <fmt/format.h>

#include <halogen/io/format/step_table.hpp>

#include "curves.hpp"

namespace halogen::tool {
namespace {

using namespace detail;

double number_in(const std::string& text) {
    if (text.starts_with("true") || text.starts_with("false")) return text[0] == 't' ? 1 : 0;
    char* end = nullptr;
    const double value = std::strtod(text.c_str(), &end);
    if (text.empty() || *end != '\0') throw Error(fmt::format("'{:.40}' is no number", text));
    return value;
}

}  // namespace

void add_monitors(PageData& page, const ViewedRun& run, const std::filesystem::path& path) {
    std::ifstream file(path, std::ios::binary);
    std::string line;
    // A job may be in the middle of the last row.
    const auto next_line = [&] {
        if (!std::getline(file, line) || file.eof()) return false;
        if (line.ends_with('\r')) line.pop_back();
        return true;
    };
    const auto columns = [&] {
        std::vector<std::string> texts;
        return boost::split(texts, line, boost::is_any_of(","));
    };
    if (!next_line()) return;
    if (!line.starts_with(step_columns)) throw Error("it has not the header that Halogen writes");
    const std::vector<std::string> names = columns();
    const auto start = file.tellg();
    const bool has_members =
        names.size() > 2 && names[2] == "member" && (!run.header || run.header->record.members > 0);
    Index rows = 0, members = 0;
    for (std::string first_step; next_line() && !line.empty(); ++rows) {
        if (rows == 0) first_step = line.substr(0, line.find(',') + 1);
        if (members == rows && line.starts_with(first_step)) ++members;
    }
    if (!has_members) members = 1;
    const Index first_column = has_members ? 3 : 2;
    if (rows == 0 || std::ssize(names) == first_column) return;
    note_members(page, has_members ? members : 0);

    Extent records = records_of(rows / members), lines{std::ssize(names) - first_column, 32, 48};
    fill_budget(
        {&records, &lines},
        [&] { return records.samples() * (1 + lines.kept * std::ssize(page.members)); },
        most_numbers);
    std::vector<double> times(records.samples());
    std::vector<Curve> curves;
    for (const std::string& name : std::span(names).subspan(first_column, lines.kept))
        curves.push_back({name.substr(0, name.find('[')), name,
                          std::vector<double>(times.size() * page.members.size())});
    file.clear();
    file.seekg(start);
    for (Index row = 0; row < records.whole * members && next_line(); ++row) {
        const auto member = std::ranges::find(page.members, row % members);
        if (row / members % records.stride() != first_record(records) ||
            member == page.members.end())
            continue;
        const std::vector<std::string> texts = columns();
        if (texts.size() != names.size()) throw Error(fmt::format("row {} is not whole", row + 2));
        const Index record = row / members / records.stride();
        times[record] = number_in(texts[1]);
        for (Index i = 0; i < lines.kept; ++i)
            curves[i].values[(member - page.members.begin()) * std::ssize(times) + record] =
                number_in(texts[first_column + i]);
    }
    add_group(page, "monitors", records, times, curves);
    if (lines.is_thinned())
        page.thinned.push_back(
            fmt::format("It shows the first {} of the {} monitors.", lines.kept, lines.whole));
}

}  // namespace halogen::tool
