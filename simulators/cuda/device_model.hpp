#pragma once

#include <vector>

#include <halogen/simulators/model/model_instance.hpp>
#include <halogen/simulators/workspace.hpp>

namespace halogen::detail {

/// A model's bytes as kernels take them: with its tables pointing at copies on the device.
class DeviceModel {
public:
    /// Call after each change of the model. Only new tables are copied. The result is valid until
    /// the next call.
    const void* update(const ModelInstance& model, Workspace& workspace);

private:
    struct Copy {
        TableBytes source;  ///< Held, so that no other table can come to have its address.
        Pool::Block block;
    };

    std::vector<std::byte> image_;
    std::vector<Copy> copies_;
};

}  // namespace halogen::detail
