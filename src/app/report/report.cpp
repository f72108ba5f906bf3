#include <cerrno>
#include <filesystem>
#include <fstream>

#include <nlohmann/json.hpp>
#include <unistd.h>

#include <halogen/app/report/report.hpp>
#include <halogen/core/error.hpp>

namespace halogen::detail {
namespace {

using Json = nlohmann::ordered_json;

Json json_of(const Spread& spread) {
    return {{"min", spread.min}, {"mean", spread.mean}, {"max", spread.max}};
}

Json json_of(Coord counts, int dims) {
    Json list = Json::array();
    for (int axis = 0; axis < dims; ++axis) list.push_back(counts[axis]);
    return list;
}

/// NaN and infinity become null.
Json json_of(const std::vector<Parameter>& numbers) {
    Json object = Json::object();
    const auto number = [](const Scalar& value) {
        return std::isfinite(value.value()) ? Json::parse(value.text()) : Json();
    };
    for (const auto& [name, value, by_member] : numbers) {
        object[name] = by_member.empty() ? number(value) : Json::array();
        for (const Scalar& own : by_member) object[name].push_back(number(own));
    }
    return object;
}

std::string cannot_write(const std::string& path, int error) {
    return "cannot write the report " + path + ": " + std::generic_category().message(error);
}

}  // namespace

void check_report_path(const std::string& path) {
    namespace fs = std::filesystem;
    std::error_code ignored;
    if (fs::is_directory(path, ignored)) throw InputError(cannot_write(path, EISDIR));
    const fs::path decider =
        fs::exists(path, ignored) ? fs::path(path) : fs::path(path).replace_filename(".");
    if (access(decider.c_str(), W_OK) != 0) throw InputError(cannot_write(path, errno));
}

void write_report(const std::string& path, const Report& report) {
    const ResourcesUsed& used = report.used;
    const int dims = report.geometry.dims;
    const Json json{{"model", report.model},
                    {"ended", report.ended},
                    {"size", json_of(report.geometry.size, dims)},
                    {"members", report.members},
                    {"backend", used.backend()},
                    {"device", used.gpu_ranks > 0 ? Json(used.device_name) : Json()},
                    {"ranks", used.ranks},
                    {"gpu_ranks", used.gpu_ranks},
                    {"layout", json_of(report.run.layout, dims)},
                    {"threads", used.threads},
                    {"mpi_threads", used.mpi_threads},
                    {"depth", report.run.depth},
                    {"variant", report.run.variant},
                    {"not_fused_because",
                     report.run.why_not_fused.empty() ? Json() : Json(report.run.why_not_fused)},
                    {"analysis", report.analysis.empty() ? Json() : Json::parse(report.analysis)},
                    {"transport", used.transports.empty() ? "staged" : used.transports[0]},
                    {"rebalancings", report.run.rebalancings},
                    {"steps", report.steps()},
                    {"first_step", report.first_step},
                    {"last_step", report.last_step},
                    {"time", report.time},
                    {"seconds", report.seconds},
                    {"cell_updates_per_second", report.rate()},
                    {"compute_seconds", json_of(report.compute)},
                    {"halo_seconds", json_of(report.halo)},
                    {"output_seconds", json_of(report.output)},
                    {"total_seconds", report.total_seconds},
                    {"parameters", json_of(report.parameters)},
                    {"monitors", json_of(report.monitors)},
                    {"version", HALOGEN_VERSION}};
    std::ofstream file(path);
    file << json.dump(2) << '\n';
    file.close();
    if (!file) throw Error(cannot_write(path, errno));
}

}  // namespace halogen::detail
