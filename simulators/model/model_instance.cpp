#include <algorithm>
#include <cmath>
#include <cstring>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halogen/core/error.hpp>
#include <halogen/core/text.hpp>
#include <halogen/simulators/model/model_instance.hpp>

namespace halogen::detail {

ModelInstance::ModelInstance(const ModelType& type, const std::vector<const void*>& models)
    : type_(&type), members_(static_cast<int>(models.size())) {
    for (const void* model : models) models_.push_back(type.copy(model));
}

ModelInstance::ModelInstance(const ModelInstance& other)
    : type_(other.type_), members_(other.members_) {
    for (const auto& model : other.models_) models_.push_back(type_->copy(model.get()));
}

ModelInstance& ModelInstance::operator=(const ModelInstance& other) {
    if (this == &other) return *this;
    models_.resize(other.models_.size());
    members_ = other.members_;
    for (int member = 0; member < count(); ++member) {
        if (models_[member])
            type_->assign(data(member), other.data(member));
        else
            models_[member] = type_->copy(other.data(member));
    }
    return *this;
}

void ModelInstance::set_members(int members, const void* like) {
    make_stack(members, {1, 1, 1});
    if (members_ > 0 && members != members_)
        throw InputError(fmt::format("there are models for {}, but the run has {}",
                                     counted(members_, "member"), members));
    members_ = members;
    while (count() < members) models_.push_back(type_->copy(like != nullptr ? like : data()));
}

void ModelInstance::prepare(const Geometry& geometry, double dt, MemberRange members) {
    for (int member = members.first; member < members.end; ++member) {
        check_parameters(member);
        // A restart could not give `prepare` the dt that the first job did.
        if (type_->prepare != nullptr)
            type_->prepare(data(member),
                           GridInfo{geometry, type_->chooses_dt() ? std::nan("") : dt});
    }
}

Scalar ModelInstance::value_of(const FieldInfo& parameter, int member) const {
    return Scalar::at(parameter.type,
                      static_cast<const std::byte*>(data(member)) + parameter.member_offset);
}

void ModelInstance::check_parameters() const {
    for (int member = 0; member < count(); ++member) check_parameters(member);
}

void ModelInstance::check_parameters(int member) const {
    for (std::size_t i = 0; i < type_->parameters.size(); ++i)
        if (const Scalar value = value_of(type_->parameters[i], member);
            !type_->help[i].allows(value))
            throw InputError(fmt::format(
                "the parameter {} is {}{}, but must be {}", type_->parameters[i].name, value.text(),
                members_ > 0 ? fmt::format(" in member {}", member) : "", type_->help[i].range()));
}

std::vector<Parameter> ModelInstance::parameters() const {
    std::vector<Parameter> all;
    all.reserve(type_->parameters.size());
    for (const FieldInfo& info : type_->parameters) {
        std::vector<Scalar> values(count());
        for (int member = 0; member < count(); ++member) values[member] = value_of(info, member);
        all.push_back(Parameter::of_members(info.name, std::move(values)));
    }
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

void ModelInstance::store(const FieldInfo& parameter, int member,
                          const std::optional<Scalar>& value, std::string_view text) {
    if (!value)
        throw InputError(fmt::format("the parameter {} is of type {}, and cannot be '{}'",
                                     parameter.name, type_name(parameter.type), text));
    std::memcpy(static_cast<std::byte*>(data(member)) + parameter.member_offset, value->bytes,
                size_of(parameter.type));
}

void ModelInstance::set_parameter(std::string_view name, std::string_view text) {
    const FieldInfo& info = find_parameter(name);
    for (int member = 0; member < count(); ++member)
        store(info, member, Scalar::parse(info.type, text), text);
}

void ModelInstance::set_parameter(const Parameter& parameter) {
    const FieldInfo& info = find_parameter(parameter.name);
    if (!parameter.by_member.empty() && std::ssize(parameter.by_member) != members_)
        throw InputError(fmt::format("the parameter {} has {} values, but the run has {}",
                                     parameter.name, parameter.by_member.size(),
                                     counted(members_, "member")));
    for (int member = 0; member < count(); ++member) {
        const Scalar& value = parameter.of(member);
        store(info, member, Scalar::convert(info.type, value.value()), value.text());
    }
}

std::vector<const TableBytes*> ModelInstance::tables() const {
    std::vector<const TableBytes*> all;
    for (const auto& model : models_)
        std::ranges::copy(type_->tables(model.get()), std::back_inserter(all));
    std::erase_if(all, [](const TableBytes* table) { return table->is_derived(); });
    return all;
}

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
