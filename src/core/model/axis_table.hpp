#pragma once

// For the Python package: a number that depends only on the place along a stretched axis, which
// `prepare` computes once for each place.

#include <halogen/core/model/aggregates.hpp>
#include <halogen/core/model/model_place.hpp>
#include <halogen/core/model/site.hpp>
#include <halogen/core/model/table.hpp>

namespace halogen::detail {

template <class T, int Axis>
class AxisTable {
    /// Terms are computed in ghosts, and vectors reach past the end of a row.
    static constexpr int margin = axis_margin * 3 / 4;

public:
    /// `value` is given the `n` of each place.
    template <class M, class Value>
    void fill(const GridInfo& grid, Value value) {
        size_ = grid.size[Axis];
        const Spacetime spacetime{grid, grid.box(), Clock{grid.dt}};
        std::vector<std::byte> bytes((Index{size_} + Index{2} * margin) * sizeof(T));
        for (int i = -margin; i < size_ + margin; ++i) {
            Coord position;
            position[Axis] = i;
            reinterpret_cast<T*>(bytes.data())[i + margin] =
                value(ModelPlace<M>(Place(spacetime, position, 0)));
        }
        bytes_ = TableBytes::taking(std::move(bytes));
        bytes_.set_derived();
    }

    AxisTable() { bytes_.set_derived(); }

    static constexpr int axis = Axis;
    /// Only along x can a GPU's tile reach past the margin.
    HALOGEN_FN const T* at(Coord position) const {
        return reinterpret_cast<const T*>(bytes_.data()) + margin +
               (Axis == 0 ? within_margin(position.x, size_, margin) : position[Axis]);
    }
    HALOGEN_FN T operator()(Coord position) const {
#ifdef __CUDA_ARCH__
        // So that the load may be moved out of a loop that stores.
        if constexpr (std::is_floating_point_v<T>) return __ldg(at(position));
#endif
        return *at(position);
    }

private:
    TableBytes bytes_;
    int size_ = 0;
};

template <class T, int Axis>
inline constexpr bool is_table<AxisTable<T, Axis>> = true;

}  // namespace halogen::detail
