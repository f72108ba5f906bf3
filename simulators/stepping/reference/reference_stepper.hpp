#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include <halogen/fields/points/source.hpp>
#include <halogen/fields/points/weights.hpp>
#include <halogen/simulators/model/model_instance.hpp>

namespace halogen::detail {

/// A cell or medium field of the schema, with its values as (z, y, x, component).
struct GivenField {
    int field;
    std::vector<std::byte> values;
};

/// One number of a model's Cell or Medium.
struct StructNumber {
    int field;  ///< As in the access table.
    int component;
    ScalarType type;
    std::size_t place;  ///< In bytes, from the start of its struct.
};

/// The definition of what a model computes: serial, one cell at a time, on arrays of the model's
/// own structs, with every ghost worked out when it is read. A read outside the stencil throws,
/// and any other gets its value, whatever `reads` and `Local` say.
/// It shares no code for storage, boundaries or scheduling with the steppers that it judges.
class ReferenceStepper {
public:
    /// Holds the cells of `window`, all zero. If that is not the whole grid, the nearest cell held
    /// stands in for one that is not: enough to check reads, and no more.
    ReferenceStepper(const ModelInstance& model, const Spacetime& spacetime,
                     const Boundaries& boundaries, const Box& window, Index step = 0);

    /// Takes the model's media and initial cells, but for the fields that are given.
    void initialise(const std::vector<GivenField>& given = {});
    /// They add in this order. The window must be the whole grid.
    void set_sources(std::vector<Source> sources) { sources_ = std::move(sources); }
    /// Calls `before_stage`, if given, with each stage that is about to run.
    void advance(const std::function<void(int)>& before_stage = {});
    Index step() const { return step_; }
    const Box& window() const { return window_; }
    const ModelType& type() const { return model_.type(); }

    /// Is shown each number that `update` asks for, with its offset, and may change the value.
    using ReadFilter = std::function<void(const StructNumber&, Coord, Scalar&)>;
    /// What a stage now gives for one cell, if `filter` may change what it reads.
    std::vector<std::byte> update_cell(Coord position, int stage, const ReadFilter& filter) const;
    /// Cell's, then Medium's.
    const std::vector<StructNumber>& numbers() const { return numbers_; }
    Scalar number_at(const StructNumber& number, Coord position) const;

    /// A field of the schema, as (z, y, x, component).
    std::vector<std::byte> values(int field) const;
    /// The same at some points, as (point, component).
    std::vector<std::byte> values_at(int field, const PointWeights& weights) const;
    void set_values(int field, const std::vector<std::byte>& values);

    /// The derived structs of all cells.
    std::vector<std::byte> evaluate(const Derived& derived, const void* function) const;

private:
    class Reads;
    using Records = std::vector<std::byte>;

    bool is_of_cell(const StructNumber& number) const { return number.field < type().cell_fields; }
    Records apply(CheckedKernel kernel, const void* function, int stage, std::size_t size) const;
    void choose_dt();
    void run_stage(int stage);
    void add(const Source& source);
    void ghost_by_numbers(Coord position, int face, int stage, void* out) const;
    void hold(int stage);
    /// The records keep what is written outside a layer, but nobody gets to see it.
    void clear_outside_layers(Coord position, void* cell) const;
    void cell_at(Coord position, int stage, void* out) const;
    void medium_at(Coord position, void* out) const;
    void fetch(const Records& records, std::size_t size, Coord position, void* out) const;

    ModelInstance model_;
    Spacetime spacetime_;
    Boundaries boundaries_;
    Box window_;
    Index step_;
    Records cells_, previous_, media_;
    std::vector<StructNumber> numbers_;
    std::vector<Source> sources_;
};

}  // namespace halogen::detail
