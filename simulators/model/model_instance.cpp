#include <cmath>
#include <cstring>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halogen/core/error.hpp>
#include <halogen/simulators/model/model_instance.hpp>

namespace halogen::detail {

void ModelInstance::prepare(const Geometry& geometry, double dt) {
    check_parameters();
    // A restart could not give `prepare` the dt that the first job did.
    if (type_->prepare != nullptr)
        type_->prepare(data(), GridInfo{geometry, type_->chooses_dt() ? std::nan("") : dt});
}

void ModelInstance::check_parameters() const {
    const std::vector<Parameter> all = parameters();
    for (std::size_t i = 0; i < all.size(); ++i)
        if (!type_->help[i].allows(all[i].value))
            throw InputError(fmt::format("the parameter {} is {}, but must be {}", all[i].name,
                                         all[i].value.text(), type_->help[i].range()));
}

std::vector<Parameter> ModelInstance::parameters() const {
    std::vector<Parameter> all;
    all.reserve(type_->parameters.size());
    const auto* bytes = static_cast<const std::byte*>(data());
    for (const FieldInfo& info : type_->parameters)
        all.push_back({info.name, Scalar::at(info.type, bytes + info.member_offset)});
    return all;
}

const FieldInfo& ModelInstance::find_parameter(std::string_view name) const {
    std::vector<std::string_view> names;
    for (const FieldInfo& info : type_->parameters) {
        if (info.name == name) return info;
        names.emplace_back(info.name);
    }
    if (names.empty()) names.emplace_back("none");
    throw InputError(fmt::format("{} has no parameter '{}': it has {}", type_->schema.model, name,
                                 fmt::join(names, ", ")));
}

void ModelInstance::store(const FieldInfo& parameter, const std::optional<Scalar>& value,
                          std::string_view text) {
    if (!value)
        throw InputError(fmt::format("the parameter {} is of type {}, and cannot be '{}'",
                                     parameter.name, type_name(parameter.type), text));
    std::memcpy(static_cast<std::byte*>(data()) + parameter.member_offset, value->bytes,
                size_of(parameter.type));
}

void ModelInstance::set_parameter(std::string_view name, std::string_view text) {
    const FieldInfo& info = find_parameter(name);
    store(info, Scalar::parse(info.type, text), text);
}

void ModelInstance::set_parameter(const Parameter& parameter) {
    const FieldInfo& info = find_parameter(parameter.name);
    store(info, Scalar::convert(info.type, parameter.value.value()), parameter.value.text());
}

std::vector<const TableBytes*> ModelInstance::tables() const { return type_->tables(data()); }

std::vector<TableBytes> ModelInstance::table_bytes() const {
    std::vector<TableBytes> all;
    for (const TableBytes* table : tables()) all.push_back(*table);
    return all;
}

void ModelInstance::set_tables(const std::vector<TableBytes>& tables) {
    const auto own = this->tables();
    if (own.size() != tables.size())
        throw InputError(fmt::format("{} has {} tables, but {} were saved", type_->schema.model,
                                     own.size(), tables.size()));
    for (std::size_t i = 0; i < own.size(); ++i) *const_cast<TableBytes*>(own[i]) = tables[i];
}

}  // namespace halogen::detail
