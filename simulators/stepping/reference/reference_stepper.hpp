#pragma once

#include <cstddef>
#include <vector>

#include <halogen/simulators/model/model_instance.hpp>

namespace halogen::detail {

/// A cell or medium field of the schema, with its values as (z, y, x, component).
struct GivenField {
    int field;
    std::vector<std::byte> values;
};

/// The definition of what a model computes: serial, one cell at a time, on arrays of the model's
/// own structs, with every ghost worked out when it is read. A read outside the stencil throws.
/// It shares no code for storage, boundaries or scheduling with the steppers that it judges.
class ReferenceStepper {
public:
    /// Holds the cells of `window`, all zero. If that is not the whole grid, the nearest cell held
    /// stands in for one that is not: enough to check reads, and no more.
    ReferenceStepper(const ModelInstance& model, const Spacetime& spacetime,
                     const Boundaries& boundaries, const Box& window, Index step = 0);

    /// Takes the model's media and initial cells, but for the fields that are given.
    void initialise(const std::vector<GivenField>& given = {});
    void advance();
    Index step() const { return step_; }

    /// A field of the schema, as (z, y, x, component).
    std::vector<std::byte> values(int field) const;
    void set_values(int field, const std::vector<std::byte>& values);

    /// The derived structs of all cells.
    std::vector<std::byte> evaluate(const Derived& derived, const void* function) const;

private:
    class Reads;
    using Records = std::vector<std::byte>;

    const ModelType& type() const { return model_.type(); }
    Records apply(CheckedKernel kernel, const void* function, int stage, std::size_t size) const;
    void cell_at(Coord position, int stage, void* out) const;
    void medium_at(Coord position, void* out) const;
    void fetch(const Records& records, std::size_t size, Coord position, void* out) const;

    ModelInstance model_;
    Spacetime spacetime_;
    Boundaries boundaries_;
    Box window_;
    Index step_;
    Records cells_, previous_, media_;
};

}  // namespace halogen::detail
