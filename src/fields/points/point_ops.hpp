#pragma once

// The work on points between passes.

#include <halogen/fields/memory/ops.hpp>
#include <halogen/fields/points/weights.hpp>

namespace halogen::detail {

/// Stores it as a double, or else as a float.
HALOGEN_FN void put_number(std::byte* numbers, ScalarType type, Index i, double value) {
    if (type == ScalarType::f64)
        reinterpret_cast<double*>(numbers)[i] = value;
    else
        reinterpret_cast<float*>(numbers)[i] = static_cast<float>(value);
}

HALOGEN_FN void copy_element(std::byte* to, Index i, const std::byte* from, Index j, int size) {
    const auto copy = [&](auto zero) {
        reinterpret_cast<decltype(zero)*>(to)[i] = reinterpret_cast<const decltype(zero)*>(from)[j];
    };
    size == 1   ? copy(std::uint8_t{})
    : size == 2 ? copy(std::uint16_t{})
    : size == 4 ? copy(0.F)
                : copy(0.);
}

/// Works out what a source adds to each of its cells in some steps.
struct Emission {
    WeightTable weights;
    const std::uint32_t* starts;  ///< Of each cell's terms, and one more.
    const std::uint32_t* terms;   ///< Each is `point * weights.terms() + term`.
    const std::byte* samples;     ///< As (row, point, component).
    ScalarType type;
    int components;
    Index points, cells, sample_rows;
    Index first_row;  ///< Of the samples. It may lie outside them.
    std::byte* out;
    Index row_bytes;

    HALOGEN_FN void operator()(Index i) const {
        const Index numbers = cells * components, step = i / numbers, number = i % numbers;
        const Index cell = number / components, row = first_row + step;
        double sum = -0.;  // Adding that changes no bit.
        for (std::uint32_t at = starts[cell];
             row >= 0 && row < sample_rows && at < starts[cell + 1]; ++at) {
            const Index point = terms[at] >> weights.dims * weights.bits();
            sum +=
                weights.weight(point, static_cast<int>(terms[at] & (weights.terms() - 1))) *
                number_at(samples, type, (row * points + point) * components + number % components);
        }
        put_number(out + step * row_bytes, type, number, sum);
    }
};

/// Taps those of some cells that lie in `part`.
struct Gather {
    const Coord* cells;
    FieldView view;
    int size;
    Box part;
    std::byte* out;  ///< As (cell, component).

    HALOGEN_FN void operator()(Index i) const {
        const Coord cell = cells[i / view.components];
        if (part.contains(cell))
            copy_element(out, i, static_cast<const std::byte*>(view.data),
                         view.layout.index(cell) + i % view.components * view.layout.plane, size);
    }
};

/// Makes rows of results from rows of tapped cells. Each result is a sum, or one cell's value.
struct Collect {
    WeightTable weights;
    Index sums, copies;
    const std::uint32_t* results;  ///< Where each sum goes, which is its point, and then each copy.
    const std::uint32_t* summed;   ///< The cells of the sums.
    Index sum_stride, term_stride;  ///< In `summed`. Threads of a GPU read side by side.
    const std::uint32_t* copied;
    const Index* rows;  ///< Each one's first byte in `tapped`.
    const std::byte* tapped;
    ScalarType type;  ///< As stored.
    int size, components;
    std::byte* out;
    Index row_bytes;

    HALOGEN_FN void operator()(Index i) const {
        const Index item = i % (sums + copies), rest = i / (sums + copies),
                    component = rest % components;
        const std::byte* from = tapped + rows[rest / components];
        std::byte* to = out + rest / components * row_bytes;
        const auto number = [&](std::uint32_t cell) {
            return Index{cell} * components + component;
        };
        const auto value = [&](int term) {
            return number_at(from, type, number(summed[item * sum_stride + term * term_stride]));
        };
        if (item < sums)
            put_number(to, type, number(results[item]), weights.sum(results[item], value));
        else if (type == ScalarType::f16)
            put_number(to, type, number(results[item]),
                       number_at(from, type, number(copied[item - sums])));
        else
            copy_element(to, number(results[item]), from, number(copied[item - sums]), size);
    }
};

}  // namespace halogen::detail
