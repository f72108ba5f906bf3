#pragma once

#include <halogen/simulators/model/model_instance.hpp>

#include "bindings.hpp"

namespace halogen::python {

/// A compiled model, whose `prepare` is Python's. It must outlive all that is made of it.
struct LoadedModel {
    ModelType type;
    std::vector<FieldInfo> derived;  ///< The numbers that are no parameters.
    std::shared_ptr<void> sample;
};

/// The members of one copy of a model, for the length of a call.
struct ModelMemory {
    const ModelType* type;
    void* data;
};

}  // namespace halogen::python
