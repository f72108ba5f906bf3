#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include <halogen/comm/mpi/communicator.hpp>
#include <halogen/core/geometry/stack.hpp>
#include <halogen/core/model/schema.hpp>
#include <halogen/fields/reduce/reduction.hpp>
#include <halogen/storage/copy/field_view.hpp>
#include <halogen/storage/device/event.hpp>
#include <halogen/storage/memory/pool.hpp>

namespace halogen::detail {

struct Domain;
struct Links;

inline constexpr Coord every_cell{1, 1, 1};  ///< As a stride.

/// Fields across ranks, stored or computed, and what can be done with their values. A field is
/// named by its index in the schema. Values in host memory lie as (z, y, x, component). Boxes are
/// places in the stack of all members. Only the thread that steps may call it.
class FieldSet {
public:
    /// Is given a part of a box, and a view that holds a field's values there. The view is valid
    /// for work that is queued during the call, on the domain's stream.
    using Visitor = std::function<void(const FieldView&, const Box&)>;

    FieldSet();
    virtual ~FieldSet() = default;

    virtual const Schema& schema() const = 0;
    /// Load balancing changes it between steps.
    virtual const Domain& domain() const = 0;
    virtual const Links& links() const;
    /// No other in the process has had it.
    Index identity() const { return identity_; }
    /// It changes whenever the field's values may have, on all ranks at once.
    virtual Index version(int /*field*/) const { return ++versions_; }

    // Not collective.
    const Communicator& communicator() const;
    const Stack& stack() const;
    /// All cells, and this rank's.
    Box whole() const;
    Box owned() const;
    /// Host memory for `read` and `write`, pinned where the fields are on a GPU. Any thread may
    /// release a block, and a holder keeps the pool alive.
    std::shared_ptr<Pool> staging() const;

    /// Collective; must come before `read` and `visit`, after each step or change, with or without
    /// cells to read on this rank.
    virtual void begin_read(int /*field*/) {}
    /// Not collective. Visits those of the cells `box.low + k * stride` within `box`, which this
    /// rank must own, that the field has: each part starts at one of them. The rest read as zero.
    virtual void visit(int field, const Box& box, Coord stride, const Visitor& visitor) = 0;
    /// Not collective. Copies those cells to `out`. The values are those at the call; they have
    /// arrived once the event has completed, for which any thread may wait.
    [[nodiscard]] Event read(int field, const Box& box, Coord stride, void* out);

    /// Collective; must come before `write`, with or without cells to write on this rank. Write
    /// media before cells, for `initial` to see them.
    virtual void begin_write(int /*field*/) {}
    /// Not collective. The inverse of `read` with stride 1; `in` is free on return.
    void write(int field, const Box& box, const void* in);

    // Collective.
    /// A box of a field, whole on every rank.
    std::vector<std::byte> gather(int field, const Box& box);
    /// The inverse; every rank has all the values.
    void scatter(int field, const Box& box, const void* values);
    /// The same for a box of a member's own grid, in one member after another. With `repeats`,
    /// `values` are of one member, and hold for each.
    std::vector<std::byte> gather(int field, const Box& box, MemberRange members);
    void scatter(int field, const Box& box, MemberRange members, const void* values, bool repeats);
    /// From fields of the same size on the same ranks, however they are cut, and on the device
    /// where both are there. Throws InputError for others.
    void copy(int field, FieldSet& from, int from_field);
    /// The same between boxes of one size, in each member of two grids of any sizes.
    void copy(int field, const Box& box, FieldSet& from, int from_field, const Box& from_box);
    /// Over all cells and components.
    double reduce(Reduction kind, int field);
    /// The first cell, x fastest, that is NaN or infinite.
    std::optional<Coord> first_non_finite(int field);
    /// Throws Error on all ranks if the values are guarded, and one is NaN or infinite. Free when
    /// nothing has changed since the last call.
    virtual void check_finite() {}
    /// Is shown what `gather` is about to return, so that a guard can look at it.
    virtual void check_gathered(int /*field*/, std::span<const std::byte> /*values*/) {}

    /// A part of a field, and where its values lie.
    struct Target {
        FieldView view;
        Box region;
    };

    /// The cells that a field has, in boxes that do not overlap.
    virtual std::vector<Box> regions(int /*field*/) const { return {whole()}; }
    /// Whether a field has all cells of `box`.
    bool covers(int field, const Box& box) const;
    /// The stage after which kernels can add to a field and tap it, or -1 if they cannot.
    virtual int marked_stage(int /*field*/) const { return -1; }
    /// Where a write to a field goes, for this rank's cells.
    virtual std::vector<Target> targets(int field) const = 0;

private:
    /// Those cells of the stack of `from` go to `by` further on in this one.
    void copy_cells(int field, FieldSet& from, int from_field, const Box& cells, Coord by);
    void write_own_part(int field, const Box& box, const void* values);

    Index identity_;
    mutable Index versions_ = 0;
};

/// Whether one of some values of a field, as they lie in host memory, is NaN or infinite.
bool has_non_finite(const FieldInfo& field, std::span<const std::byte> values);

}  // namespace halogen::detail
