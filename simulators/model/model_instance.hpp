#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include <halogen/core/model/run_record.hpp>
#include <halogen/core/model/table.hpp>
#include <halogen/simulators/model/model_type.hpp>

namespace halogen::detail {

/// A copy of a model, of a type known at run time.
class ModelInstance {
public:
    ModelInstance(const ModelType& type, const void* model)
        : type_(&type), model_(type.copy(model)) {}
    ModelInstance(const ModelInstance& other) : ModelInstance(other.type(), other.data()) {}
    /// From a model of the same type. Its address stays the same.
    ModelInstance& operator=(const ModelInstance& other) {
        if (this != &other) type_->assign(data(), other.data());
        return *this;
    }
    ~ModelInstance() = default;

    const ModelType& type() const { return *type_; }
    const void* data() const { return model_.get(); }
    void* data() { return model_.get(); }

    /// Each throws InputError for a parameter that is out of its bounds.
    void prepare(const Geometry& geometry, double dt);
    void check_parameters() const;

    std::vector<Parameter> parameters() const;
    /// Throws InputError for an unknown name, or a value that the parameter cannot hold.
    void set_parameter(std::string_view name, std::string_view text);
    void set_parameter(const Parameter& parameter);

    /// The model's tables, in member order.
    std::vector<const TableBytes*> tables() const;
    std::vector<TableBytes> table_bytes() const;
    /// Throws InputError unless there are as many as the model has.
    void set_tables(const std::vector<TableBytes>& tables);

private:
    const FieldInfo& find_parameter(std::string_view name) const;
    void store(const FieldInfo& parameter, const std::optional<Scalar>& value,
               std::string_view text);

    const ModelType* type_;
    std::shared_ptr<void> model_;
};

}  // namespace halogen::detail
