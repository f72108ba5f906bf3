#pragma once

#include <cstddef>

#include <halogen/core/model/schema.hpp>
#include <halogen/storage/copy/strided_copy.hpp>

namespace halogen::detail {

/// Kernels may load a Grid's cells in aligned runs of up to `max_run`, two runs past either end of
/// a row, and in 3-D `max_rows` rows past either end of a slice.
inline constexpr int max_run = 8, max_rows = 8;

/// Where cells lie in an array, by their position in the whole grid. All in elements.
struct Strides {
    Index offset = 0;  ///< Of the cell (0, 0, 0), which may lie outside the array.
    Index row = 0, slice = 0;
    Index plane = 0;   ///< From one component to the next.
    Index member = 0;  ///< From one of a run's members to the next.

    HALOGEN_FN Index index(Coord p) const { return offset + p.x + p.y * row + p.z * slice; }

    bool operator==(const Strides&) const = default;

    /// Without padding.
    static Strides packed(const Box& box);
};

/// One field's values in some memory, which it does not own.
struct FieldView {
    void* data = nullptr;
    ScalarType type = ScalarType::f64;
    int components = 1;
    Strides layout;
    Index step = 1;  ///< Elements from a cell to the next in x.

    void* at(Coord p) const {
        const Index index = layout.index(p) + p.x * (step - 1);
        return static_cast<std::byte*>(data) + index * size_of(type);
    }

    /// `count` of its components, from `first` on.
    FieldView some(int first, int count) const {
        return {static_cast<std::byte*>(data) + first * layout.plane * size_of(type), type, count,
                layout, step};
    }

    /// Calls `visit` with views that between them have so many members from this one on, as if
    /// those were further components.
    template <class Visit>
    void with_members(int members, Visit visit) const {
        if (members == 1) return visit(*this);
        for (int i = 0; i < components; ++i) {
            FieldView all = some(i, members);
            all.layout.plane = layout.member;
            visit(all);
        }
    }

    /// The cells of `box`, one component after another.
    static FieldView packed(void* data, ScalarType type, int components, const Box& box);
    /// The cells of `box`, each with its components together and `cell_bytes` before the next.
    static FieldView interleaved(const void* data, ScalarType type, int components, const Box& box,
                                 Index cell_bytes);
};

/// Gives the cells `box` of `to` those of `from` that start at `first` and lie `stride` apart.
/// The two have one type, or else f16 and f32.
StridedCopy copy_of(const FieldView& to, const Box& box, const FieldView& from, Coord first,
                    Coord stride = {1, 1, 1});

inline StridedCopy copy_of(const FieldView& to, const Box& box, const FieldView& from) {
    return copy_of(to, box, from, box.low);
}

StridedCopy fill_of(const FieldView& to, const Box& box, const Scalar& value);

}  // namespace halogen::detail
