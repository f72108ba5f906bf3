// Every report as JSON, which has no NaN or infinity: those are null.

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <halogen/io/format/header_io.hpp>

#include "files.hpp"
#include "reports.hpp"
#include "terminal.hpp"

namespace halogen::tool {
namespace {

using namespace detail;
using Json = nlohmann::ordered_json;

void print(const Json& json) {
    write_out(json.dump(2, ' ', true, Json::error_handler_t::replace) + '\n');
}

Json number(const Scalar& scalar) {
    if (is_floating(scalar.type)) return static_cast<double>(scalar.value());
    if (scalar.type == ScalarType::boolean) return scalar.value() != 0;
    if (scalar.value() < 0) return static_cast<std::int64_t>(scalar.value());
    return static_cast<std::uint64_t>(scalar.value());
}

template <class T>
Json axes(Vec<T> vec, int dims) {
    Json list = Json::array();
    for (int axis = 0; axis < dims; ++axis) list.push_back(vec[axis]);
    return list;
}

Json json_of(const std::string& path, const FileHeader& header) {
    const RunRecord& record = header.record;
    const Geometry& grid = record.geometry;
    Json fields = Json::array(), parameters = Json::object();
    for (const StoredField& field : header.fields)
        fields.push_back({{"name", label_of(field)},
                          {"type", field.number_name()},
                          {"components", field.components},
                          {"role", std::string(role_name(field.role))},
                          {"offset", axes(field.stagger, grid.dims)},
                          {"checksum", fmt::format("{:016x}", field.checksum)}});
    for (const auto& [name, value, by_member] : record.parameters) {
        parameters[name] = by_member.empty() ? number(value) : Json::array();
        for (const Scalar& own : by_member) parameters[name].push_back(number(own));
    }
    const Edges edges = edges_of(grid);
    return {{"file", path},
            {"kind", kind_name(header.kind)},
            {"model", header.model},
            {"step", record.step},
            {"time", record.time()},
            {"dt", record.clock.dt},
            {"size", axes(grid.size, grid.dims)},
            {"members", record.members},
            {"stored",
             {{"size", axes(header.size, grid.dims)},
              {"first", axes(header.first, grid.dims)},
              {"stride", axes(header.stride, grid.dims)}}},
            {"spacing", axes(grid.spacing, grid.dims)},
            {"origin", axes(grid.origin, grid.dims)},
            {"edges", {{"x", edges.x}, {"y", edges.y}, {"z", edges.z}}},
            {"boundary", boundaries_text(record.boundaries, grid.dims)},
            {"seed", record.seed},
            {"written", header.provenance.written},
            {"host", header.provenance.host},
            {"version", header.provenance.version},
            {"ranks", header.provenance.ranks},
            {"fields", fields},
            {"parameters", parameters},
            {"values", record.values},
            {"notes", header.notes}};
}

Json json_of(const std::optional<Difference>& d, int dims) {
    if (!d) return nullptr;
    return {{"cell", axes(d->cell, dims)},
            {"member", d->member ? Json(*d->member) : Json()},
            {"component", d->component ? Json(*d->component) : Json()},
            {"a", number(d->a)},
            {"b", number(d->b)},
            {"difference", d->size}};
}

Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json json_of(const CheckedProgram& program) {
    return {{"ok", program.problem.empty()},
            {"path", text_or_null(program.path)},
            {"problem", text_or_null(program.problem)}};
}

}  // namespace

void print_json(const InfoReport& report) {
    Json json = report.header ? json_of(report.path, *report.header) : Json::object();
    if (const auto& folder = report.folder)
        json["folder"] = {{"path", folder->path},
                          {"running", folder->running},
                          {"snapshots", folder->snapshots},
                          {"checkpoints", folder->checkpoints}};
    print(json);
}

void print_json(const InputSurvey& survey) {
    const auto or_null = [](const auto& value) { return value ? Json(*value) : Json(); };
    const auto listed = [](const auto& values) { return values.empty() ? Json() : Json(values); };
    Json variables = Json::array();
    for (const SurveyedVariable& one : survey.variables)
        variables.push_back({{"name", one.name},
                             {"type", one.type},
                             {"shape", listed(one.shape)},
                             {"dimensions", listed(one.dimensions)},
                             {"min", or_null(one.min)},
                             {"max", or_null(one.max)},
                             {"missing", one.missing},
                             {"records", or_null(one.records)},
                             {"size", listed(one.size)},
                             {"spacing", listed(one.spacing)},
                             {"origin", listed(one.origin)},
                             {"units", listed(one.units)},
                             {"remark", one.remark},
                             {"warnings", one.warnings}});
    print({{"file", survey.path},
           {"kind", "input"},
           {"format", survey.format},
           {"variables", variables}});
}

void print_json(const StatsReport& report) {
    Json fields = Json::array();
    for (const Statistics& row : report.rows)
        fields.push_back({{"name", row.field},
                          {"component", row.component ? Json(*row.component) : Json()},
                          {"min", row.min ? number(row.min->value) : Json()},
                          {"min_at", row.min ? axes(row.min->cell, report.dims) : Json()},
                          {"max", row.max ? number(row.max->value) : Json()},
                          {"max_at", row.max ? axes(row.max->cell, report.dims) : Json()},
                          {"sum", row.sum},
                          {"mean", row.mean},
                          {"norm", row.norm},
                          {"nan", row.nans},
                          {"inf", row.infinities}});
    Json json{{"file", report.path}, {"step", report.step}, {"time", report.time}};
    if (const auto& sums = report.sums) {
        json.erase("step");
        json["first_time"] = sums->first_time;
        if (!sums->frequencies.empty()) json["frequency"] = sums->frequencies[sums->chosen];
    }
    json["fields"] = fields;
    print(json);
}

void print_json(const std::vector<CheckedFile>& files) {
    Json list = Json::array();
    bool ok = true;
    for (const CheckedFile& file : files) {
        ok = ok && file.problem.empty();
        list.push_back({{"file", file.path},
                        {"ok", file.problem.empty()},
                        {"damaged_fields", file.damaged_fields},
                        {"problem", text_or_null(file.problem)}});
    }
    print({{"ok", ok}, {"files", list}});
}

void print_json(const DiffReport& report) {
    Json fields = Json::array();
    for (const FieldComparison& field : report.fields)
        fields.push_back({{"name", field.field},
                          {"count", field.count},
                          {"first", json_of(field.first, report.dims)},
                          {"worst", json_of(field.worst, report.dims)}});
    print({{"same", report.same},
           {"mismatches", report.mismatches},
           {"notes", report.notes},
           {"fields", fields}});
}

void print_json(const std::vector<SteeredRequest>& requests) {
    Json list = Json::array();
    for (const auto& [request, step] : requests)
        list.push_back({{"request", request}, {"step", step}});
    print({{"accepted", list}});
}

void print_json(const DevicesReport& report) {
    Json gpus = Json::array();
    for (const DeviceInfo& gpu : report.gpus)
        gpus.push_back({{"name", gpu.name},
                        {"compute", fmt::format("{}.{}", gpu.compute_major, gpu.compute_minor)},
                        {"multiprocessors", gpu.multiprocessors},
                        {"memory_bytes", gpu.total_memory}});
    print({{"version", HALOGEN_VERSION},
           {"compiler", report.compiler},
           {"mpi", report.mpi},
           {"hdf5", report.hdf5},
           {"parallel_hdf5", report.parallel_hdf5},
           {"cuda", has_cuda()},
           {"cuda_runtime", text_or_null(report.cuda_runtime)},
           {"cuda_driver", text_or_null(report.cuda_driver)},
           {"gpu_code", text_or_null(report.gpu_code)},
           {"cpu_threads", report.cpu_threads},
           {"gpus", gpus},
           {"cpu_compiler", json_of(report.cpu_compiler)},
           {"gpu_compiler", json_of(report.gpu_compiler)},
           {"launcher", json_of(report.launcher)}});
}

}  // namespace halogen::tool
