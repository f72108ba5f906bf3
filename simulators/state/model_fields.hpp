#pragma once

#include <halogen/fields/reduce/reducer.hpp>
#include <halogen/simulators/state/guard.hpp>
#include <halogen/simulators/state/operand.hpp>
#include <halogen/simulators/stepping/observers.hpp>

namespace halogen::detail {

/// A model's fields as its schema lists them: stored ones, their previous levels, and outputs. It
/// knows what is out of date, and computes first values, halos and outputs when they are needed.
/// Unless noted, calls are collective.
class ModelFields final : public FieldSet {
public:
    /// It has no cells until `start_with`. `step` is the simulation's own.
    ModelFields(const BoundModel& bound, const Index& step, bool guarded)
        : bound_(bound), step_(step), guard_(guarded) {}

    const Schema& schema() const override { return bound_.type.schema; }
    const Domain& domain() const override { return stored_->domain(); }
    /// Each throws InputError for a scratch field, and `begin_write` for an output.
    void begin_read(int field) override;
    void begin_write(int field) override;
    void visit(int field, const Box& box, Coord stride, const Visitor& visitor) override;
    std::vector<Box> regions(int field) const override;
    /// At step 0, a write goes to the previous level too.
    std::vector<Target> targets(int field) const override;
    int marked_stage(int field) const override;
    void check_finite() override { guard_.check(*this, step_); }

    const Links& links() const override { return stored_->links(); }
    Index version(int field) const override;

    /// They are valid until the next change.
    Values values(const Operand& operand);
    /// Tells the guard where a function is NaN or infinite.
    void note_non_finite(const Operand& function, const Box& box);
    /// The function sees the cells as they were before.
    void assign(int field, const Operand& function);
    /// Gives cells and media their first values, unless they have some.
    void need_cells();
    /// Fills the media's halos and ghosts, unless they are up to date.
    void need_media_halos();

    // Not collective.
    DistributedFields& stored() { return *stored_; }
    /// Keeps its memory from being freed, also once the cells have moved. It must end before this.
    std::shared_ptr<const void> hold_memory() const { return stored_; }
    const Guard& guard() const { return guard_; }
    bool has_cells() const { return has_cells_; }
    /// Takes storage that holds no values, with halos for so many steps; or null, to free the last.
    void start_with(std::unique_ptr<DistributedFields> stored, int max_depth);
    /// Takes storage that holds the present values.
    void move_to(std::unique_ptr<DistributedFields> stored);
    /// The caller will write all fields, so no first values are needed.
    void note_restart();
    /// The cells will take their first values again.
    void forget_cells();
    /// Changes whenever the media may have.
    Index media_version() const { return media_version_; }
    void note_steps();
    /// The model's ghosts may depend on it.
    void note_model_change();
    /// Changes whenever any field, or the model, may have.
    Index version() const { return version_; }

private:
    void need_media();
    void prepare_to_observe(const Observer& observer);
    Observer output_observer(int field) const;

    const BoundModel& bound_;
    const Index& step_;
    Guard guard_;
    std::shared_ptr<DistributedFields> stored_;
    int max_depth_ = 1;
    Index media_version_ = 0;
    /// Now, when all cells or all fields last changed, and when each field was last written.
    Index version_ = 0, cells_version_ = 0, start_version_ = 0;
    std::map<int, Index> written_versions_;

    bool has_media_ = false, has_cells_ = false;
    bool media_halos_valid_ = false, halos_valid_ = false;
    std::vector<CheckedKernel> checked_;  ///< The observers whose reads have been checked.
};

}  // namespace halogen::detail
