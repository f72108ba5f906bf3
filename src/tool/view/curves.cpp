#include "curves.hpp"

#include <fmt/format.h>

#include <halogen/io/format/probe_rows.hpp>
#include <halogen/io/format/step_table.hpp>

#include "page.hpp"

namespace halogen::tool {

using namespace detail;

Extent records_of(Index count) { return {count, 1000, 20'000}; }
Index first_record(const Extent& records) { return (records.whole - 1) % records.stride(); }

void add_group(PageData& page, const std::string& name, const Extent& records,
               const std::vector<double>& times, const std::vector<Curve>& curves) {
    const auto packed = [](const std::vector<double>& values) {
        return base64(std::as_bytes(std::span(values)));
    };
    nlohmann::json group{{"name", name}, {"times", packed(times)}};
    for (const auto& [chart, label, values] : curves)
        group["lines"].push_back({{"chart", chart.substr(0, 80)},
                                  {"label", label.substr(0, 80)},
                                  {"values", packed(values)}});
    page.json["curves"].push_back(group);
    if (records.stride() > 1)
        page.thinned.push_back(fmt::format("The {} have 1 record in {}.", name, records.stride()));
}

void note_members(PageData& page, Index count) {
    if (page.members.front() < 0 || page.members.back() >= std::max<Index>(count, 1))
        throw Error(fmt::format("it has no member {}", page.members.back()));
    if (count == 0 || page.json.contains("has_members")) return;
    page.json["has_members"] = true;
    page.thinned.push_back(
        fmt::format("It shows 1 of the {} members; --member chooses one.", count));
}

void add_curves(PageData& page, const ViewedRun& run, const std::string& folder) {
    for (const auto& [name, add] :
         {std::pair{monitors_file_name, &add_monitors}, {probes_file_name, &add_probes}}) {
        const std::filesystem::path path = std::filesystem::path(folder) / name;
        try {
            if (std::filesystem::exists(path)) add(page, run, path);
        } catch (const Error& error) {
            page.thinned.push_back(fmt::format("It leaves out {}: {}.", name, error.what()));
        }
    }
}

}  // namespace halogen::tool
