#pragma once

#include <memory>
#include <string>
#include <typeinfo>
#include <vector>

#include <halogen/core/site.hpp>
#include <halogen/simulators/kernel.hpp>

namespace halogen::detail {

/// A model's type as run-time data. Nothing past this point is a template on the model.
struct ModelType {
    /// Writes the Cell or Medium structs of a box, x fastest. `media` are that box's, or null.
    using Generator = void (*)(const void* model, const Context& context, const Box& box,
                               const void* media, void* out);
    using CheckedGhost = void (*)(const void* model, const Place& place, const CheckedReads& reads,
                                  Face face, int stage, void* result);

    Schema schema;
    std::vector<FieldInfo> parameters;
    std::vector<StageMasks> stages;
    FieldMask local = 0;
    bool remembers = false;
    int cell_fields = 0;  ///< They come first in the schema, scratch included.
    std::size_t model_size = 0, cell_size = 0, medium_size = 0;

    std::shared_ptr<void> (*copy)(const void* model) = nullptr;
    void (*assign)(void* to, const void* from) = nullptr;
    // Each is null if the model lacks it.
    void (*prepare)(void* model, const GridInfo& grid) = nullptr;
    Generator medium = nullptr, initial = nullptr, initial_previous = nullptr;

    Kernels cpu, cuda;
    std::vector<CheckedKernel> checked_stages;
    CheckedGhost checked_ghost = nullptr;
    Derived output;

    /// How far one step reaches.
    int reach() const { return schema.stencil.radius * schema.stages; }

    /// Builds the schema's list from the members of Cell and Medium, and from `output`.
    void list_fields(std::vector<FieldInfo> cell, const std::vector<FieldInfo>& media,
                     FieldMask scratch);
};

/// The type's name as its author wrote it.
std::string readable_name(const std::type_info& type);

}  // namespace halogen::detail
