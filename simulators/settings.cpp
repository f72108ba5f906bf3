#include <algorithm>
#include <iomanip>
#include <sstream>

#include <boost/crc.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halogen/simulators/loop/simulation.hpp>
#include <halogen/simulators/settings.hpp>

namespace halogen::detail {

Settings settings_of(const RunRecord& record) {
    const int dims = record.geometry.dims;
    const auto by_axis = [dims](Point point) {
        const std::array all{point.x, point.y, point.z};
        return fmt::format("{}", fmt::join(all.begin(), all.begin() + dims, ","));
    };
    Settings settings;
    settings["spacing"].value = by_axis(record.geometry.spacing);
    settings["origin"].value = by_axis(record.geometry.origin);
    settings["dt"].value = fmt::format("{}", record.clock.dt);
    settings["boundary"].value = boundaries_text(record.boundaries, dims);
    settings["seed"].value = std::to_string(record.seed);
    for (const Parameter& parameter : record.parameters)
        settings["parameter." + parameter.name].value = parameter.text();
    const auto checksum_of = [](std::span<const std::byte> bytes) {
        boost::crc_32_type crc;
        crc.process_bytes(bytes.data(), bytes.size());
        return crc.checksum();
    };
    for (std::size_t i = 0; i < record.tables.size(); ++i) {
        const TableBytes& table = record.tables[i];
        settings[fmt::format("table.{}", i)].value =
            fmt::format("{} bytes with checksum {:08x}", table.size(), checksum_of(table.bytes()));
    }
    const Edges edges = edges_of(record.geometry);
    std::string& stretched = settings["edges"].value;
    for (int axis = 0; axis < dims; ++axis)
        if (!edges[axis].empty())
            stretched +=
                fmt::format("{}{} with checksum {:08x}", stretched.empty() ? "" : ", ", "xyz"[axis],
                            checksum_of(std::as_bytes(std::span(edges[axis]))));
    if (stretched.empty()) stretched = "none";
    return settings;
}

std::string settings_text(const Settings& settings) {
    std::ostringstream lines;
    for (const auto& [name, setting] : settings)
        lines << name << ' ' << std::quoted(setting.value)
              << (setting.is_chosen ? " chosen\n" : " default\n");
    return lines.str();
}

Settings settings_from_text(const std::string& text) {
    Settings settings;
    std::istringstream lines(text);
    for (std::string name, value, kind; lines >> name >> std::quoted(value) >> kind;)
        settings[name] = {value, kind == "chosen"};
    return settings;
}

std::string setting_label(std::string name) {
    if (name.starts_with("table.")) return name.replace(name.find('.'), 1, " ");
    return name.substr(name.find('.') + 1);
}

void note_settings(Simulation& simulation, const ModelInstance& given,
                   const std::function<bool(const Parameter&)>& is_default) {
    RunRecord record = simulation.record();
    ModelInstance each = given;
    each.set_members(record.members);
    record.parameters = each.parameters();
    record.tables = each.table_bytes();
    Settings settings = settings_of(record);

    const Options plain;
    const Geometry& grid = record.geometry;
    for (int axis = 0; axis < grid.dims; ++axis) {
        settings["spacing"].is_chosen |= grid.spacing[axis] != plain.spacing.x;
        settings["origin"].is_chosen |= grid.origin[axis] != plain.origin[axis];
    }
    settings["edges"].is_chosen = grid.is_stretched();
    settings["dt"].is_chosen = record.clock.dt != plain.dt;
    settings["boundary"].is_chosen = simulation.options().boundary != plain.boundary;
    settings["seed"].is_chosen = record.seed != plain.seed;
    for (const Parameter& parameter : record.parameters)
        settings["parameter." + parameter.name].is_chosen = !is_default(parameter);
    for (std::size_t i = 0; i < record.tables.size(); ++i)
        settings[fmt::format("table.{}", i)].is_chosen = record.tables[i].size() > 0;
    simulation.history().notes[settings_note] = settings_text(settings);
}

void note_settings(Simulation& simulation, const ModelInstance& given, const void* defaults) {
    const ModelType& type = simulation.model().type();
    std::vector<Parameter> plain;
    if (defaults != nullptr) plain = ModelInstance(type, defaults).parameters();
    note_settings(simulation, given, [&](const Parameter& parameter) {
        const auto found = std::ranges::find(plain, parameter.name, &Parameter::name);
        return found != plain.end() && found->text() == parameter.text();
    });
}

}  // namespace halogen::detail
