#pragma once

#include <map>
#include <vector>

#include <halogen/fields/memory/workspace.hpp>
#include <halogen/simulators/model/bound_model.hpp>

namespace halogen::detail {

/// Owns a simulation's model, and keeps its BoundModel up to date. For a GPU, that has the model's
/// bytes with its tables pointing at copies on the device.
class RunningModel {
public:
    RunningModel(const ModelInstance& model, Workspace& workspace);
    RunningModel(const RunningModel&) = delete;
    RunningModel& operator=(const RunningModel&) = delete;
    /// Waits for the device.
    ~RunningModel() { workspace_.settle(); }

    /// Its address never changes.
    const BoundModel& bound() const { return bound_; }

    /// Only new tables are copied.
    void take(const ModelInstance& prepared);
    /// Takes the grid, clock, seed and boundaries.
    void follow(const RunRecord& record);
    /// Until the next `follow`, steps take that clock or, if there is one, the chosen step.
    void step_by(const Clock& clock, const ChosenStep* chosen);
    void set_least(Index* least) { bound_.least = least; }

private:
    struct TableCopy {
        TableBytes source;  ///< Held, so that no other table can come to have its address.
        Pool::Block block;
    };

    void take_faces(const RunRecord& record);
    void share_spacetime();
    void copy_to_device();

    Workspace& workspace_;
    ModelInstance instance_;
    BoundModel bound_;
    std::vector<std::byte> bytes_;
    Pool::Block models_;  ///< The same on the device.
    std::array<Pool::Block, 3> axis_tables_;
    std::map<const std::byte*, TableCopy> copies_;  ///< By their addresses on the host.
};

}  // namespace halogen::detail
