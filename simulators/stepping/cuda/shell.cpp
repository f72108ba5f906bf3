#include <halogen/simulators/stepping/cuda/shell.hpp>
#include <halogen/simulators/stepping/levels.hpp>
#include <halogen/simulators/stepping/single_stage.hpp>

namespace halogen::detail {
namespace {

/// Splits `box` at `width` from a face of the grid: the part on the face's side, and the rest.
std::pair<Box, Box> split_off(const Box& box, Coord size, int axis, int side, int width) {
    const int cut = std::clamp(side == 0 ? width : size[axis] - width, box.low[axis],
                               std::max(box.low[axis], box.high[axis]));
    const Box low = with_range(box, axis, box.low[axis], cut);
    const Box high = with_range(box, axis, cut, box.high[axis]);
    return side == 0 ? std::pair{low, high} : std::pair{high, low};
}

}  // namespace

Shell::Shell(const BoundModel& bound, const Grid& grid, int max_reach, const Stream& stream)
    : bound_(bound), grid_(grid), stream_(stream) {
    // The slowest axis first, as it then takes the edges, and its rows are whole.
    for (int axis = bound.dims() - 1; axis >= 0 && max_reach > 0; --axis) {
        for (const int side : {0, 1}) {
            const Box cells =
                split_off(grid.cells(), bound.spacetime.geometry.size, axis, side, 2 * max_reach)
                    .first;
            if (!needs_shell(bound, axis, side) || cells.empty()) continue;
            slabs_.push_back({axis, side, Grid(grid.fields(), cells, 0, grid.space())});
            slabs_.back().grid.fill_bytes(std::byte{0}, 0, 1, stream);
            fill_fixed_ghosts(bound, slabs_.back().grid, stream);
        }
    }
}

void Shell::advance(const Pass& pass, Box box, const std::function<void(const Box&)>& core) {
    std::vector<std::pair<Slab*, Box>> pieces;
    for (Slab& slab : slabs_) {
        const auto [piece, rest] =
            split_off(box, bound_.spacetime.geometry.size, slab.axis, slab.side, pass.reach);
        if (!piece.empty()) pieces.emplace_back(&slab, piece);
        box = rest;
    }
    if (!pieces.empty()) ready_.record(stream_);
    if (!box.empty()) core(box);
    for (const auto& [slab, piece] : pieces) {
        slab->stream.wait_for(ready_);
        run(*slab, pass, piece);
        slab->done.record(slab->stream);
        stream_.wait_for(slab->done);
    }
}

void Shell::run(Slab& slab, const Pass& pass, const Box& box) {
    const ModelType& type = bound_.type;
    Grid& thin = slab.grid;
    const auto around = [&](int width) { return grow(box, on_axes(bound_.dims(), width)); };
    Levels levels(type, thin);

    std::vector<StridedCopy> copies;
    const Pass before = levels.reading(pass.step);
    const Box read = intersect(around(pass.reach), grid_.cells());
    for (int i = 0; i < std::ssize(pass.fields); ++i) {
        const FieldBuffers &from = pass.fields[i], &to = before.fields[i];
        copies.push_back(copy_of(thin.view(i, to.in), read, grid_.view(i, from.in)));
        if (from.out_previous != nullptr)
            copies.push_back(
                copy_of(thin.view(i, to.previous), read, grid_.view(i, from.previous)));
    }
    copy_batch(copies, thin.space(), slab.stream);

    int left = pass.reach;
    for (int step = 0; step < pass.fused_steps; ++step) {
        for (int stage = 0; stage < type.stage_count(); ++stage) {
            left -= bound_.radius();
            run_stage(bound_, thin, levels.stage(pass.step + step, stage),
                      intersect(around(left), bound_.spacetime.inside), slab.stream);
        }
    }

    copies.clear();
    const Pass after = levels.reading(pass.step);
    for (int i = 0; i < type.cell_fields; ++i) {
        const FieldBuffers &from = after.fields[i], &to = pass.fields[i];
        if (to.out != nullptr)
            copies.push_back(copy_of(grid_.view(i, to.out), box, thin.view(i, from.in)));
        if (to.out_previous != nullptr)
            copies.push_back(
                copy_of(grid_.view(i, to.out_previous), box, thin.view(i, from.previous)));
    }
    copy_batch(copies, thin.space(), slab.stream);
}

}  // namespace halogen::detail
