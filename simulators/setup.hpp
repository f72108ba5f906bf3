#pragma once

// What follows from a model's type and the options alone, with nothing allocated.

#include <halogen/comm/halo.hpp>
#include <halogen/simulators/controls.hpp>
#include <halogen/simulators/model/model_type.hpp>
#include <halogen/storage/grid.hpp>

namespace halogen::detail {

/// Each throws InputError.
Boundaries make_boundaries(const ModelType& type, std::string_view text);
void check_boundaries(const ModelType& type, const Boundaries& boundaries);
void check_dt(double dt);
Context make_context(const ModelType& type, const Options& options, const Boundaries& boundaries);

/// The grid, without end along its periodic axes.
Box inside_of(const Geometry& geometry, const Boundaries& boundaries);

/// The next depth worth trying below `depth`.
int shallower(int depth);

/// How a grid is shared out.
struct Decomposition {
    Partition partition;
    int max_depth = 1;  ///< The halos are as wide as so many steps reach.
    bool has_halos = false;
    bool loopback = false;

    Halo halo_of(int rank) const { return {partition, rank, loopback}; }
};

/// Throws InputError.
Decomposition decompose(const ModelType& type, const Geometry& geometry,
                        const Boundaries& boundaries, const ControlledOptions& options, int ranks,
                        int ranks_per_node = 1);

/// The cells that a rank stores: its own, its halos and its ghosts.
Box stored_cells(const ModelType& type, const Halo& halo, int max_depth);

/// Cell's fields, then Medium's. `fuses` says whether passes may span several steps.
std::vector<GridField> stored_fields(const ModelType& type, bool fuses);

/// What one exchange carries.
struct HaloContents {
    std::vector<int> fields;
    int width;
    bool diagonals;
};

/// What so many steps need of the neighbours' cells.
HaloContents halo_contents(const ModelType& type, int steps);

/// The most bytes that one cell adds to a halo message.
Index halo_cell_bytes(const ModelType& type);

}  // namespace halogen::detail
