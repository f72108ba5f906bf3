#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include <halogen/core/model/run_record.hpp>
#include <halogen/core/model/table.hpp>
#include <halogen/simulators/model/model_type.hpp>

namespace halogen::detail {

/// A copy of a model, of a type known at run time; or one for each of a run's members.
class ModelInstance {
public:
    ModelInstance(const ModelType& type, const void* model)
        : type_(&type), models_{type.copy(model)} {}
    /// With one member for each of the models.
    ModelInstance(const ModelType& type, const std::vector<const void*>& models);
    ModelInstance(const ModelInstance& other);
    /// From a model of the same type. The addresses of its copies stay the same.
    ModelInstance& operator=(const ModelInstance& other);
    ~ModelInstance() = default;

    const ModelType& type() const { return *type_; }
    /// 0 if it is one model, for a run without members.
    int members() const { return members_; }
    int count() const { return static_cast<int>(models_.size()); }
    const void* data(int member = 0) const { return models_[member].get(); }
    void* data(int member = 0) { return models_[member].get(); }
    /// Gives one model so many members, which are copies of it, or else of `like`. Throws
    /// InputError if it has another number of them already.
    void set_members(int members, const void* like = nullptr);

    /// Each throws InputError for a parameter that is out of its bounds.
    void prepare(const Geometry& geometry, double dt) { prepare(geometry, dt, {0, count()}); }
    void prepare(const Geometry& geometry, double dt, MemberRange members);
    void check_parameters() const;

    std::vector<Parameter> parameters() const;
    /// Throws InputError for an unknown name, or a value that the parameter cannot hold.
    void set_parameter(std::string_view name, std::string_view text);
    /// If it has a value for each member, there must be as many members.
    void set_parameter(const Parameter& parameter);

    /// The model's tables in their order, for one member after another.
    std::vector<const TableBytes*> tables() const;
    std::vector<TableBytes> table_bytes() const;
    /// Throws InputError unless there are as many as the model has.
    void set_tables(const std::vector<TableBytes>& tables);

private:
    const FieldInfo& find_parameter(std::string_view name) const;
    Scalar value_of(const FieldInfo& parameter, int member) const;
    void check_parameters(int member) const;
    void store(const FieldInfo& parameter, int member, const std::optional<Scalar>& value,
               std::string_view text);

    const ModelType* type_;
    std::vector<std::shared_ptr<void>> models_;
    int members_ = 0;
};

}  // namespace halogen::detail
