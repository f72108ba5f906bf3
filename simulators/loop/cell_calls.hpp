#pragma once

#include <functional>
#include <memory>

#include <halogen/fields/points/gauge.hpp>
#include <halogen/fields/points/source.hpp>
#include <halogen/simulators/state/exposed_field.hpp>
#include <halogen/simulators/state/operand.hpp>

namespace halogen::detail {

class ModelFields;
class ReductionCache;

/// What a program does with a simulation's fields. It gives boxes in a member's own grid, and they
/// hold for each of the chosen members, whose values come one member after another. Unless noted,
/// calls are collective. Each throws InputError for a box that is not in the grid.
class CellCalls {
public:
    /// A program can see cells without `read`, through a view or in files. The guard then looks
    /// after so many steps.
    static constexpr Index most_unguarded_steps_in_sight = 8;

    CellCalls(ModelFields& fields, const RunRecord& record);
    CellCalls(const CellCalls&) = delete;
    CellCalls& operator=(const CellCalls&) = delete;
    ~CellCalls();

    // Not collective.
    MemberRange chosen() const;
    /// Whether `each_member` is under way, in a run that has members.
    bool is_in_each_member() const { return is_in_each_member_; }
    /// What a named value has after its name there: "[2]" for member 2. It is empty elsewhere.
    std::string value_suffix() const;
    /// The name with that suffix. Throws Error if it is in use both for all members and for one.
    std::string value_key(const std::string& name) const;
    /// This rank's cells, of each chosen member that it has.
    Box owned() const;
    /// How many cells the box has in all chosen members.
    Index count(const Box& box) const;
    /// A source or a request whose points are of one member, given to each of the chosen ones.
    Source for_each_member(Source source) const;
    Gauge::Request for_each_member(const Gauge::Request& request) const;

    /// Runs `work` with each member chosen in turn; once, if there are none.
    void each_member(const std::function<void(int)>& work);
    /// Throws Error if that is under way. `call` is what the program has asked for.
    void require_all_members(std::string_view call) const;

    std::vector<std::byte> read(int field, const Box& box);
    /// The values are `given` numbers: those of one member for all, or else those of each.
    void write(int field, const Box& box, const void* values, std::size_t given);
    /// The same for the model's Cell structs. Scratch fields are left as they are.
    void read_cells(const Box& box, void* cells, std::size_t cell_size);
    void write_cells(const Box& box, const void* cells, std::size_t cell_size, std::size_t given);
    /// As FieldSet::copy, of all members. One box that is left out is its whole grid.
    void copy(int field, CellCalls& from, int from_field, const std::optional<Box>& box = {},
              const std::optional<Box>& from_box = {});
    void assign(int field, const Operand& function);
    /// Readies a stored field of the whole grid for a program to read and write in `space`, and
    /// waits for the device. Throws InputError for another field or space.
    ExposedField expose(int field, Space space);
    /// Throws InputError if several members are chosen. `call` gives one result.
    void require_one_member(std::string_view call) const;

    /// Each throws InputError for a box that is empty, or an axis that the grid lacks.
    double reduce(Reduction kind, const Operand& operand, const std::optional<Box>& box = {});
    std::vector<double> reduce_each(Reduction kind, const Operand& operand,
                                    const std::optional<Box>& box);
    std::vector<double> reduce(Reduction kind, const Operand& operand, const Along& axes);
    /// Runs what a model's monitors do, with their reductions taken together.
    void measure(const std::function<void()>& monitors);

private:
    Box box_to_reduce(const std::optional<Box>& box) const;
    /// Whether so many values are for one member. Throws InputError unless they are, or are for
    /// all.
    bool are_for_one(const Box& box, int per_cell, std::size_t given) const;

    ModelFields& fields_;
    const RunRecord& record_;
    std::unique_ptr<ReductionCache> reductions_;
    bool is_in_each_member_ = false;
};

}  // namespace halogen::detail
