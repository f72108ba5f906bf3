#pragma once

#include <set>

#include <halogen/fields/reduce/reducer.hpp>
#include <halogen/simulators/state/exposed_field.hpp>
#include <halogen/simulators/state/guard.hpp>
#include <halogen/simulators/state/open_views.hpp>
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
        : bound_(bound),
          step_(step),
          guard_(guarded),
          chosen_{0, bound.instance.count()},
          states_(chosen_.count()) {}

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
    void check_finite() override;
    void check_gathered(int field, std::span<const std::byte> values) override;
    /// For a result that is not finite: runs the guard, if it has not seen the last step.
    void check_new_steps();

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
    /// Fills the media's halos and ghosts, and then the MediumTerms, unless they are up to date.
    void need_medium_terms();
    /// Computes these media of each member again, from the present model.
    void remake_media(const std::map<int, std::vector<int>>& media);
    /// At step 0, calls `initial_previous` again for the levels that the program has not written.
    void remake_first_previous();

    /// As `begin_write`, for a field that the program may go on only to read.
    void begin_view(int field);
    /// While a view is open, its field counts as written before every use.
    ExposedField open_view(int field);
    void close_unused_views();
    /// Makes the open views show the present values, once the device has finished.
    void update_views();
    /// The chosen members' viewed cells count as first values again if they still hold those.
    void recognise_first_cells();

    // Not collective.
    /// The members that writes, assigns and changes of the model are of.
    MemberRange chosen() const { return chosen_; }
    void choose(MemberRange members) { chosen_ = members; }
    DistributedFields& stored() { return *stored_; }
    /// Keeps its memory from being freed, also once the cells have moved. It must end before this.
    std::shared_ptr<const void> hold_memory() const { return stored_; }
    Guard& guard() { return guard_; }
    bool has_media() const { return has_media_; }
    /// Whether a write to the field goes to its previous level too.
    bool fills_previous_level(int field) const;
    bool has_views() const { return !views_.empty(); }
    /// A field whose previous level holds values for the present dt, which the program has not
    /// replaced since the last step.
    std::optional<int> previous_level_bound_to_dt() const;
    /// Takes storage that holds no values, with halos for so many steps; or null, to free the last.
    void start_with(std::unique_ptr<DistributedFields> stored, int max_depth);
    /// Takes storage that holds the present values.
    void move_to(std::unique_ptr<DistributedFields> stored);
    /// The caller will write all fields, so no first values are needed.
    void note_restart();
    /// The cells will take their first values again.
    void forget_cells();
    /// Changes whenever the media may have.
    Index media_version() const;
    void note_steps();
    /// The model's ghosts may depend on it, and so may first values that nothing has changed yet.
    void note_model_change();
    /// Changes whenever any field, or the model, may have.
    Index version() const { return views_.empty() ? version_ : ++version_; }

private:
    /// Of a member's cells. `first` ones have not been changed by any step, write or restart, and
    /// `viewed` ones can have been changed only through a view.
    enum class State : char { missing, first, viewed, changed };

    bool has_any(State state) const { return std::ranges::count(states_, state) > 0; }
    bool may_have_changed() const { return has_any(State::viewed) || has_any(State::changed); }
    std::span<State> chosen_states() {
        return std::span(states_).subspan(chosen_.first, chosen_.count());
    }
    /// Calls `visit` with each member that this rank has cells of.
    void for_own_members(const std::function<void(int)>& visit) const;
    /// The chosen members take their first values again, unless they have been changed.
    void forget_first_cells();
    bool is_medium(int field) const { return schema().fields[field].role == FieldRole::medium; }
    /// Sets those cells of a box that a `value` holds.
    void hold(int field, const Box& box) const;
    void need_media();
    void need_media_halos();
    void note_write(int field);
    void note_writes_through_views();
    void prepare_to_observe(const Observer& observer);
    Observer output_observer(int field) const;

    const BoundModel& bound_;
    const Index& step_;
    Guard guard_;
    std::shared_ptr<DistributedFields> stored_;
    int max_depth_ = 1;
    OpenViews views_;
    mutable Index media_version_ = 0, version_ = 0;
    /// The version at which all cells or all fields last changed, and each field was last written.
    Index cells_version_ = 0, start_version_ = 0;
    std::map<int, Index> written_versions_;

    MemberRange chosen_;
    std::vector<State> states_;
    bool has_media_ = false;
    std::set<int> viewed_fields_;  ///< In which `viewed` cells may differ from their first values.
    /// For each previous level and member, how often the program has written it since the last
    /// step; -1 while a restart has yet to fill it.
    std::map<int, std::vector<int>> previous_writes_;
    bool media_halos_valid_ = false, medium_terms_valid_ = false, halos_valid_ = false;
    std::vector<CheckedKernel> checked_;  ///< The observers whose reads have been checked.
};

}  // namespace halogen::detail
