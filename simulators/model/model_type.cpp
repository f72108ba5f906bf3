#include <boost/algorithm/string/erase.hpp>
#include <boost/core/demangle.hpp>

#include <halogen/simulators/model/model_type.hpp>

namespace halogen::detail {

void ModelType::list_fields(std::vector<FieldInfo> cell, const std::vector<FieldInfo>& media,
                            FieldMask scratch) {
    const auto add = [&](FieldInfo field, FieldRole role) {
        field.role = role;
        schema.fields.push_back(std::move(field));
    };
    cell_fields = static_cast<int>(cell.size());
    for (int i = 0; i < cell_fields; ++i)
        add(cell[i], has_field(scratch, i) ? FieldRole::scratch : FieldRole::cell);
    for (int i = 0; i < cell_fields; ++i)
        if (remembers && !has_field(scratch, i)) add(cell[i], FieldRole::previous);
    for (const FieldInfo& field : media) add(field, FieldRole::medium);
    for (const FieldInfo& field : output.fields) add(field, FieldRole::output);
}

std::string readable_name(const std::type_info& type) {
    return boost::erase_all_copy(boost::core::demangle(type.name()), "(anonymous namespace)::");
}

}  // namespace halogen::detail
