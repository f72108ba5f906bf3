#include <halogen/simulators/model/running_model.hpp>
#include <halogen/storage/copy/deep_copy.hpp>

namespace halogen::detail {

RunningModel::RunningModel(const ModelInstance& model, Workspace& workspace)
    : workspace_(workspace),
      instance_(model),
      bound_{instance_, model.type(),
             workspace.space() == Space::device ? model.type().cuda : model.type().cpu,
             instance_.data()} {}

void RunningModel::take(const ModelInstance& prepared) {
    instance_ = prepared;
    if (workspace_.space() == Space::device) copy_to_device();
}

void RunningModel::follow(const RunRecord& record) {
    bound_.boundaries = record.boundaries;
    bound_.spacetime = {record.geometry,
                        inside_of(record.geometry.box(), periodic_axes(record.boundaries)),
                        record.clock, record.seed};
}

void RunningModel::copy_to_device() {
    const Stream& stream = workspace_.stream();
    const auto* bytes = static_cast<const std::byte*>(instance_.data());
    bytes_.assign(bytes, bytes + instance_.type().model_size);
    const auto tables = instance_.tables();
    copies_.resize(tables.size());
    for (std::size_t i = 0; i < tables.size(); ++i) {
        const TableBytes& table = *tables[i];
        TableCopy& copy = copies_[i];
        if (copy.source.data() != table.data()) {
            copy.source = table;
            copy.block.release_after(stream);
            copy.block = workspace_.cells().acquire(table.size());
            copy_bytes(copy.block.data(), Space::device, table.data(), Space::host, table.size(),
                       stream);
            stream.wait();
        }
        table.redirect(bytes_.data() + (reinterpret_cast<const std::byte*>(&table) - bytes),
                       copy.block.data());
    }
    bound_.model = bytes_.data();
}

}  // namespace halogen::detail
