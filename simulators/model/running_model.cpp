#include <algorithm>
#include <utility>

#include <halogen/simulators/model/running_model.hpp>
#include <halogen/storage/copy/deep_copy.hpp>

namespace halogen::detail {

RunningModel::RunningModel(const ModelInstance& model, Workspace& workspace)
    : workspace_(workspace),
      instance_(model),
      bound_{instance_,
             model.type(),
             workspace.space() == Space::device ? model.type().cuda : model.type().cpu,
             {}} {
    for (int member = 0; member < instance_.count(); ++member)
        bound_.members.push_back({instance_.data(member)});
}

void RunningModel::take(const ModelInstance& prepared) {
    instance_ = prepared;
    if (workspace_.space() == Space::device) copy_to_device();
}

void RunningModel::follow(const RunRecord& record) {
    const Geometry& grid = record.geometry;
    for (int axis = 0; axis < 3 && workspace_.space() == Space::device; ++axis) {
        if (grid.tables[axis] == bound_.spacetime.geometry.tables[axis]) continue;
        axis_tables_[axis].release_after(workspace_.stream());
        if (grid.is_stretched(axis))
            axis_tables_[axis] = workspace_.beside_cells(std::as_bytes(table_of(grid, axis)));
    }
    if (record.boundaries != bound_.boundaries || grid != bound_.spacetime.geometry)
        take_faces(record);
    bound_.spacetime = {record.geometry,
                        inside_of(record.geometry.box(), periodic_axes(record.boundaries)),
                        record.clock, record.seed};
    share_spacetime();
}

void RunningModel::take_faces(const RunRecord& record) {
    const ModelType& type = bound_.type;
    bound_.boundaries = record.boundaries;
    bound_.rules = {};
    bound_.holds.clear();
    if (record.boundaries.is_plain()) return;
    bound_.rules = face_rules(record.boundaries, record.geometry,
                              std::span(type.stored).first(type.cell_fields), bound_.radius());
    for (std::vector<NumberRule>& rules : bound_.rules) {
        std::erase_if(rules, [&](const NumberRule& rule) { return type.is_layered(rule.field); });
        std::ranges::copy_if(rules, std::back_inserter(bound_.holds),
                             [](const NumberRule& rule) { return !rule.held.empty(); });
    }
}

void RunningModel::step_by(const Clock& clock, const ChosenStep* chosen) {
    bound_.spacetime.clock = clock;
    bound_.spacetime.chosen = chosen;
    share_spacetime();
}

void RunningModel::share_spacetime() {
    Spacetime own = bound_.spacetime;
    for (BoundModel::Member& member : bound_.members) {
        member.for_kernels = member.spacetime = own;
        for (int axis = 0; axis < 3 && workspace_.space() == Space::device; ++axis)
            member.for_kernels.geometry.tables[axis] =
                static_cast<const double*>(axis_tables_[axis].data());
        ++own.seed;
    }
}

void RunningModel::copy_to_device() {
    const Stream& stream = workspace_.stream();
    const std::size_t size = instance_.type().model_size;
    bytes_.resize(instance_.count() * size);
    // Unused copies go first, so that a table and its replacement need no room side by side.
    std::map<const std::byte*, TableCopy> unused = std::exchange(copies_, {});
    for (int member = 0; member < instance_.count(); ++member)
        for (const TableBytes* table : instance_.type().tables(instance_.data(member)))
            if (auto kept = unused.extract(table->data())) copies_.insert(std::move(kept));
    for (auto& [address, copy] : unused) copy.block.release_after(stream);

    const auto copy_of_table = [&](const TableBytes& table) {
        const auto [found, is_new] = copies_.try_emplace(table.data());
        TableCopy& copy = found->second;
        if (is_new) {
            copy = {table, workspace_.cells().acquire(table.size())};
            copy_bytes(copy.block.data(), Space::device, table.data(), Space::host, table.size(),
                       stream);
            stream.wait();
        }
        return copy.block.data();
    };
    for (int member = 0; member < instance_.count(); ++member) {
        const auto* model = static_cast<const std::byte*>(instance_.data(member));
        std::byte* image = &bytes_[member * size];
        std::copy_n(model, size, image);
        for (const TableBytes* table : instance_.type().tables(model))
            table->redirect(image + (reinterpret_cast<const std::byte*>(table) - model),
                            copy_of_table(*table));
        bound_.members[member].model = image;
    }
    if (models_.size() == 0) models_ = workspace_.cells().acquire(bytes_.size());
    copy_bytes(models_.data(), Space::device, bytes_.data(), Space::host, bytes_.size(), stream);
    bound_.device_models = static_cast<const std::byte*>(models_.data());
    bound_.models_differ = !std::ranges::equal(std::span(bytes_).subspan(size),
                                               std::span(bytes_).first(bytes_.size() - size));
}

}  // namespace halogen::detail
