#pragma once

// How fields are stored and exchanged, as plain data. Nothing here allocates or communicates.

#include <optional>
#include <span>
#include <vector>

#include <halogen/comm/halo/halo_messages.hpp>
#include <halogen/fields/memory/grid_set.hpp>

namespace halogen::detail {

struct FieldStorage {
    FieldInfo info;
    int buffers = 1;
    /// So many of the first buffers hold values that last: the present ones, then earlier ones.
    int levels = 1;
    Reach halo{};    ///< The most that an exchange may fill.
    int ghosts = 0;  ///< Cells beyond each face.
    /// The cells that it has in each member, if not all. Unless empty, it must span each periodic
    /// axis.
    std::optional<Box> region{};
};

/// What an exchange fills of one field.
struct HaloPart {
    int field;
    Reach reach;
    int buffer = 0;
    int first_component = 0;
    int components = 0;  ///< 0 for all.

    friend bool operator==(const HaloPart&, const HaloPart&) = default;
};

std::vector<HaloShape> halo_shapes(std::span<const FieldStorage> fields,
                                   std::span<const HaloPart> parts, const Box& whole);

/// One rank's, in the order of their first fields.
std::vector<GridLayout> lay_out_grids(std::span<const FieldStorage> fields,
                                      const Partition& partition, const Halo& halo);
Index bytes_of(std::span<const GridLayout> grids, Space space);

}  // namespace halogen::detail
