#include <halogen/simulators/stepping/cuda/shell.hpp>
#include <halogen/simulators/stepping/levels.hpp>
#include <halogen/simulators/stepping/single_stage.hpp>

namespace halogen::detail {

namespace {

/// Whether each of the face's ghosts follows from the cell beside it, and no cell is held.
bool maps_cells(const BoundModel& bound, int face) {
    const std::vector<NumberRule>& rules = bound.rules[face];
    return !rules.empty() && std::ranges::all_of(rules, [](const NumberRule& rule) {
        return !rule.ghosts.empty() && rule.ghosts[0].inward == 0 && rule.held.empty();
    });
}

/// How far a pass of that reach can feel a face. A held cell feels it without any.
int felt_within(const BoundModel& bound, int reach) {
    return std::max(reach, bound.holds.empty() ? 0 : 1);
}

}  // namespace

KernelFaces::KernelFaces(const BoundModel& bound, const FusedKernel& kernel) {
    const int axes = bound.radius() == 1 ? bound.dims() : 0;
    bool needs_rules = false;
    for (int face = 0; face < 2 * axes && kernel.takes_rules; ++face)
        needs_rules = needs_rules || (!bound.boundaries.is_plain(face) && maps_cells(bound, face));
    // With rules it takes the fixed faces too, whose corners those of an earlier axis would spoil.
    for (int face = 0; face < 2 * axes; ++face) {
        const bool is_mirror = bound.boundaries.is_plain(face) &&
                               bound.boundaries[face / 2][face % 2].kind == BoundaryKind::mirror;
        if (needs_rules ? maps_cells(bound, face) : is_mirror) mirrors |= FieldMask{1} << face;
    }
    for (int face = 0; face < 6 && needs_rules; ++face) {
        if (!has_field(mirrors, face)) continue;
        const std::vector<NumberRule>& numbers = bound.rules[face];
        rules.resize(6 * numbers.size());
        for (std::size_t n = 0; n < numbers.size(); ++n)
            rules[face * numbers.size() + n] = numbers[n].ghosts[0];
    }
}

Shell::Shell(const BoundModel& bound, const GridSet& grids, std::span<const FusedKernel> kernels,
             const Stream& stream)
    : bound_(bound), grids_(grids) {
    // The slowest axis first, as it then takes the edges, and its rows are whole.
    for (int axis = bound.dims() - 1; axis >= 0; --axis) {
        for (const int side : {0, 1}) {
            int reach = 0;
            for (const FusedKernel& kernel : kernels)
                if (!has_field(KernelFaces(bound, kernel).mirrors, 2 * axis + side))
                    reach = std::max(reach, felt_within(bound, kernel.steps * bound.type.reach()));
            const Box cells =
                split_off(grids.of(0).cells(), bound.spacetime.geometry.size, axis, side, 2 * reach)
                    .first;
            if (!bound.is_live(axis, side) || reach == 0 || cells.empty()) continue;
            sides_.push_back({axis, side, grids.cropped(cells)});
            for (const Grid& grid : sides_.back().grids.all())
                grid.fill_bytes(std::byte{0}, 0, 1, stream);
            fill_fixed_ghosts(bound, sides_.back().grids.of(0), stream);
        }
    }
}

void Shell::advance(const Pass& pass, Box box, FieldMask mirrored, const Stream& stream,
                    const std::function<void(const Box&)>& core) {
    std::vector<std::pair<Side*, Box>> parts;
    for (Side& side : sides_) {
        if (has_field(mirrored, 2 * side.axis + side.side)) continue;
        const auto [part, rest] = split_off(box, bound_.spacetime.geometry.size, side.axis,
                                            side.side, felt_within(bound_, pass.reach));
        if (!part.empty()) parts.emplace_back(&side, part);
        box = rest;
    }
    if (!parts.empty()) ready_.record(stream);
    if (!box.empty()) core(box);
    for (const auto& [side, part] : parts) {
        side->stream.wait_for(ready_);
        run(*side, pass, part);
        side->done.record(side->stream);
        stream.wait_for(side->done);
    }
}

void Shell::run(Side& side, const Pass& pass, const Box& box) {
    const ModelType& type = bound_.type;
    GridSet& thin = side.grids;
    const Grid& main = thin.of(0);
    const auto around = [&](int width) { return grow(box, on_axes(bound_.dims(), width)); };
    Levels levels(type, thin);

    std::vector<StridedCopy> copies;
    const auto copy = [&](int piece, const GridSet& to, void* into, const GridSet& from,
                          void* out_of, const Box& cells) {
        const Box part = intersect(cells, thin.of(piece).cells());
        if (into == nullptr || part.empty()) return;
        std::vector<FieldView> sources;
        from.view(piece, out_of).with_members(pass.members, [&](const FieldView& source) {
            sources.push_back(source);
        });
        auto source = sources.begin();
        to.view(piece, into).with_members(pass.members, [&](const FieldView& target) {
            copies.push_back(copy_of(target, part, *source++));
        });
    };
    const Pass before = levels.reading(pass.step);
    for (int i = 0; i < type.piece_count(); ++i) {
        if (type.stored[type.field_of(i)].role == FieldRole::scratch) continue;
        const FieldBuffers &from = pass.fields[i], &to = before.fields[i];
        copy(i, thin, to.in, grids_, from.in, around(pass.reach));
        if (from.out_previous != nullptr)
            copy(i, thin, to.previous, grids_, from.previous, around(pass.reach));
    }
    copy_batch(copies, main.space(), side.stream);

    // The halo may be narrower than `pass.reach`, and then nothing depends on the cells beyond it.
    const Box computable = intersect(grow(main.cells(), on_axes(bound_.dims(), -bound_.radius())),
                                     bound_.spacetime.inside);
    int left = pass.reach;
    for (int step = 0; step < pass.fused_steps; ++step) {
        for (int stage = 0; stage < type.stage_count(); ++stage) {
            left -= bound_.radius();
            Pass single = levels.stage(pass.step + step, stage);
            single.marks = pass.marks;
            single.member = pass.member;
            single.members = pass.members;
            single.tapped = box;
            run_stage(bound_, main, single, intersect(around(left), computable), side.stream);
        }
    }

    copies.clear();
    const Pass after = levels.reading(pass.step);
    for (int i = 0; i < type.piece_count(); ++i) {
        const FieldBuffers &from = after.fields[i], &to = pass.fields[i];
        copy(i, grids_, to.out, thin, from.in, box);
        copy(i, grids_, to.out_previous, thin, from.previous, box);
    }
    copy_batch(copies, main.space(), side.stream);
}

}  // namespace halogen::detail
