#include <cmath>

#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/fields/points/member_points.hpp>
#include <halogen/fields/points/point_ops.hpp>
#include <halogen/fields/points/source.hpp>

namespace halogen::detail {

std::vector<int> Source::point_members() const {
    if (!members) return {};
    return members_of_points(*members, std::ssize(points) / members->count());
}

std::pair<Index, Index> steps_of(const Source& source, const Schema& schema) {
    const Index row_bytes = std::ssize(source.points) * schema.fields[source.field].cell_bytes();
    const Index first = source.first_step();
    return {first, first + std::ssize(source.samples.bytes()) / row_bytes};
}

void check_source(const Source& source, const RunRecord& run, const FieldSet& set) {
    const FieldInfo& info = set.schema().fields[source.field];
    if (!is_floating(info.type) || set.marked_stage(source.field) < 0)
        throw InputError(
            fmt::format("a source cannot add to {}: it needs a Half, float or double field of the "
                        "cell that a stage writes, and "
                        "that is neither scratch nor in a layer",
                        info.name));
    const std::string& name = source.options.name;
    if (name.size() > 64 || !std::ranges::all_of(name, [](unsigned char c) {
            return std::isalnum(c) != 0 || c == '_';
        }))
        throw InputError(fmt::format(
            "a source's name has up to 64 letters, digits and underscores, unlike '{}'", name));
    if (source.first_step() < 0 || source.first_step() > Index{1} << 60)
        throw InputError(fmt::format("a source cannot begin at step {}", source.first_step()));
    if (const auto& some = source.members;
        some ? some->count() == 0 || some->shared_with({0, run.members}) != *some ||
                   source.points.size() % some->count() != 0
             : run.members > 0)
        throw InputError(fmt::format("a source of {} does not fit the run's members", info.name));
    const Index numbers = std::ssize(source.samples.bytes()) / size_of(info.type);
    const Index row = std::ssize(source.points) * info.components;
    if (row == 0 ? numbers > 0 : numbers % row != 0)
        throw InputError(
            fmt::format("a source of {} has {} samples, which is no whole number of rows of {}",
                        info.name, numbers, row));
    const bool is_finite = !has_non_finite(info, source.samples.bytes());
    for (Index i = 0; i < numbers && !is_finite; ++i)
        if (!std::isfinite(number_at(source.samples.data(), info.type, i)))
            throw InputError(
                fmt::format("the sample in row {} for point {} of a source of {} is not finite",
                            i / row, i % row / info.components, info.name));
    check_points(run.geometry, info, source.points, Interpolation::nearest, "source point");
}

void keep_sources(const std::vector<Source>& sources, const Schema& schema, NamedArrays& arrays) {
    std::erase_if(arrays, [](const auto& array) { return array.first.starts_with("source."); });
    for (const auto& [field, points, samples, options, members] : sources) {
        const std::string key =
            fmt::format("source.{}.{}{}.", schema.fields[field].name, options.name,
                        members ? fmt::format("-{}", members->first) : "");
        std::vector numbers{static_cast<Index>(options.interpolation),
                            options.first_step.value_or(0)};
        if (members) numbers.insert(numbers.end(), {members->first, members->end});
        arrays[key + "options"] = array_of(numbers);
        arrays[key + "points"] = array_of(points);
        arrays[key + "samples"] = samples;
    }
}

std::vector<Source> kept_sources(const NamedArrays& arrays, const Schema& schema) {
    std::vector<Source> sources;
    for (const auto& [path, samples] : arrays) {
        if (!path.starts_with("source.") || !path.ends_with(".samples")) continue;
        const std::size_t field = path.find('.') + 1, name = path.find('.', field) + 1,
                          part = path.rfind('.') + 1;
        const std::string key = path.substr(0, part);
        const auto options = values_of<Index>(arrays, key + "options");
        if (name >= part || (options.size() != 2 && options.size() != 4) || options[0] < 0 ||
            options[0] > static_cast<Index>(Interpolation::sinc))
            throw InputError(fmt::format("the checkpoint's array {} belongs to no source", path));
        sources.push_back({schema.find(path.substr(field, name - 1 - field)),
                           values_of<Point>(arrays, key + "points"),
                           samples,
                           {static_cast<Interpolation>(options[0]), options[1],
                            path.substr(name, path.find_first_of(".-", name) - name)}});
        const auto member = [](Index i) {
            return static_cast<int>(std::clamp<Index>(i, -1, max_members + 1));
        };
        if (options.size() == 4) sources.back().members = {member(options[2]), member(options[3])};
    }
    return sources;
}

}  // namespace halogen::detail
