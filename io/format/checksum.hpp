#pragma once

// A dataset's checksum is the sum, modulo 2^64, of one term for each number in it, so parts may be
// summed in any order on any ranks. docs/files.md defines the term.

#include <cstdint>

#include <halogen/core/model/schema.hpp>

namespace halogen::detail {

/// The part of `count` numbers that follow each other, from the dataset's number `first` on.
std::uint64_t checksum_run(ScalarType type, const void* values, Index first, Index count);

/// The part of the cells of `box`, held as (z, y, x, component), in a dataset of `size` cells.
std::uint64_t checksum_box(const FieldInfo& field, Coord size, const Box& box, const void* cells);

}  // namespace halogen::detail
