#include <halogen/simulators/cuda/device_model.hpp>
#include <halogen/storage/deep_copy.hpp>

namespace halogen::detail {

const void* DeviceModel::update(const ModelInstance& model, Workspace& workspace) {
    const auto* bytes = static_cast<const std::byte*>(model.data());
    image_.assign(bytes, bytes + model.type().model_size);
    const auto tables = model.tables();
    copies_.resize(tables.size());
    for (std::size_t i = 0; i < tables.size(); ++i) {
        const TableBytes& table = *tables[i];
        Copy& copy = copies_[i];
        if (copy.source.data() != table.data()) {
            copy.source = table;
            copy.block.release_after(workspace.stream());
            copy.block = workspace.cells().acquire(table.size());
            copy_bytes(copy.block.data(), Space::device, table.data(), Space::host, table.size(),
                       workspace.stream());
            workspace.stream().wait();
        }
        table.redirect(image_.data() + (reinterpret_cast<const std::byte*>(&table) - bytes),
                       copy.block.data());
    }
    return image_.data();
}

}  // namespace halogen::detail
