// `halogen info` of an input file.

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halogen/core/error.hpp>
#include <halogen/io/format/hdf5/attributes.hpp>

#include "commands.hpp"
#include "reports.hpp"
#include "terminal.hpp"

namespace halogen::tool {
namespace {

using namespace detail;

/// Or may have been one, before it was damaged.
bool is_state_file(const InputRequest& request) {
    if (!request.dataset.empty() || &format_of(request) != &hdf5_format) return false;
    try {
        const h5::Lock lock;
        const h5::Handle file = h5::open_file(request.path);
        if (!h5::has_attribute(file, "format_version") || !h5::exists(file, "halogen"))
            return false;
        const std::string kind = h5::read_text(h5::open_group(file, "halogen"), "kind");
        return kind != "probes" && kind != "tracks" && kind != "spectra" && kind != "averages";
    } catch (const Error&) {
        return true;
    }
}

void describe_variable(const SurveyedVariable& variable) {
    std::vector<std::vector<std::string>> rows;
    if (!variable.remark.empty()) rows.push_back({"holds", variable.remark});
    if (!variable.shape.empty()) {
        const std::string names = fmt::format(" as ({})", fmt::join(variable.dimensions, ", "));
        rows.push_back(
            {"shape", shape_text(variable.shape) + (variable.dimensions.empty() ? "" : names)});
        rows.push_back({"type", variable.type});
        if (variable.min && variable.max)
            rows.push_back(
                {"range", fmt::format("{:.9g} to {:.9g}", *variable.min, *variable.max)});
        rows.push_back({"missing", std::to_string(variable.missing)});
    }
    if (variable.records) rows.push_back({"records", std::to_string(*variable.records)});
    if (!variable.size.empty())
        rows.push_back({"grid", fmt::format("--size {}", fmt::join(variable.size, "x"))});
    if (!variable.spacing.empty())
        rows.back()[1] +=
            fmt::format(" --spacing {:.12g} --origin {:.12g}", fmt::join(variable.spacing, ","),
                        fmt::join(variable.origin, ","));
    if (std::ranges::count(variable.units, "") < std::ssize(variable.units))
        rows.push_back({"units", fmt::format("{}", fmt::join(variable.units, ", "))});
    for (const std::string& warning : variable.warnings) rows.push_back({"warning", warning});
    say(variable.name.empty() ? "values" : variable.name);
    say_table(rows, "  ");
}

}  // namespace

bool info_of_input(const std::string& source, bool json) {
    InputRequest request;
    try {
        request = input_request(source);
    } catch (const InputError&) {
        return false;  // The caller says so, in the words of all subcommands.
    }
    if (is_state_file(request)) return false;
    const InputSurvey survey = survey_input(source);
    if (json) {
        print_json(survey);
        return true;
    }
    say_table({{"input", survey.path}, {"format", survey.format}});
    for (const SurveyedVariable& variable : survey.variables) describe_variable(variable);
    return true;
}

}  // namespace halogen::tool
