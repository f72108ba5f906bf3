#pragma once

// Models that between them use every declaration, on every kind of stencil.

#include <string_view>
#include <vector>

#include <halogen/simulators/model/model_instance.hpp>

namespace test {

using Zoo = std::vector<halogen::detail::ModelInstance>;

Zoo plain_models();
Zoo rich_models();
Zoo sparse_models();
Zoo layered_models();
Zoo timed_models();
Zoo termed_models();
Zoo masked_models();

inline const Zoo& zoo() {
    static const Zoo all = [] {
        Zoo models = plain_models();
        for (const Zoo& more : {rich_models(), sparse_models(), layered_models(), timed_models(),
                                termed_models(), masked_models()})
            for (const auto& model : more) models.push_back(model);
        return models;
    }();
    return all;
}

inline const halogen::detail::ModelInstance& from_zoo(std::string_view name) {
    for (const auto& model : zoo())
        if (model.type().schema.model.ends_with(name)) return model;
    throw std::out_of_range(std::string(name));
}

}  // namespace test
