#include <halogen/fields/faces/ghosts.hpp>
#include <halogen/fields/points/mark_table.hpp>
#include <halogen/simulators/model/access_table.hpp>
#include <halogen/simulators/planning/round_plan.hpp>
#include <halogen/simulators/stepping/single_stage.hpp>
#include <halogen/storage/device/stream.hpp>

namespace halogen::detail {
namespace {

/// Whether `reader`, a stage or `observing`, reads a number in other cells along an axis. A model's
/// ghost in a corner may be made from any number of a mirror's.
bool is_read_along(const BoundModel& bound, int reader, int field, int component, int axis) {
    const Reach& reach = bound.type.access->reach(reader, field, component);
    return reach.low[axis] > 0 || reach.high[axis] > 0 || has_model_ghosts(bound.boundaries);
}

void list_read_along(std::vector<FieldView>& views, const BoundModel& bound, const Grid& grid,
                     const Pass& pass, int reader, int axis) {
    const ModelType& type = bound.type;
    views.clear();
    for (int field = 0; field < type.cell_fields; ++field) {
        const auto is_read = [&](int component) {
            return is_read_along(bound, reader, field, component, axis);
        };
        const int components = pass.fields[field].in != nullptr ? type.stored[field].components : 0;
        for (int first = 0, end = 0; first < components; first = end + 1) {
            for (end = first; end < components && is_read(end);) ++end;
            if (end > first)
                grid.view(field, pass.fields[field].in)
                    .some(first, end - first)
                    .with_members(pass.members,
                                  [&](const FieldView& view) { views.push_back(view); });
        }
    }
}

/// Fills the ghosts in `region` that lie beyond those faces of an axis which are not plain.
void fill_by_rules(const BoundModel& bound, const Grid& grid, const Pass& pass, const Box& region,
                   int reader, int axis, const Stream& stream) {
    thread_local std::vector<StridedCopy> copies;
    copies.clear();
    for (const int face : {2 * axis, 2 * axis + 1}) {
        const Box ghosts = beyond(bound.spacetime.inside, region, axis, face % 2);
        if (bound.boundaries.is_plain(face) || ghosts.empty()) continue;
        for (const NumberRule& rule : bound.rules[face]) {
            void* array = pass.fields[rule.field].in;
            if (array == nullptr || rule.ghosts.empty() ||
                !is_read_along(bound, reader, rule.field, rule.component, axis))
                continue;
            grid.view(rule.field, array)
                .some(rule.component, 1)
                .with_members(pass.members, [&](const FieldView& view) {
                    rule.add_ghost_copies(view, ghosts, bound.spacetime.geometry.size[axis],
                                          copies);
                });
        }
    }
    copy_batch(copies, grid.space(), stream);
}

/// Sets the cells of `box` that a `value` holds, in the fields that the pass has written. In an
/// edge the later axis holds.
void hold_cells(const BoundModel& bound, const Grid& grid, const Pass& pass, const Box& box,
                const Stream& stream) {
    thread_local std::vector<StridedCopy> fills;
    for (int axis = 0; axis < bound.dims(); ++axis) {
        fills.clear();
        for (const NumberRule& rule : bound.holds) {
            const Box cells = intersect(box, rule.held);
            if (rule.face / 2 != axis || cells.empty() || pass.fields[rule.field].out == nullptr ||
                !bound.type.access->writes(pass.stage, rule.field))
                continue;
            grid.view(rule.field, pass.fields[rule.field].out)
                .some(rule.component, 1)
                .with_members(pass.members, [&](const FieldView& view) {
                    fills.push_back(rule.holding(view, cells));
                });
        }
        copy_batch(fills, grid.space(), stream);
    }
}

}  // namespace

void fill_fixed_ghosts(const BoundModel& bound, const Grid& grid, const Stream& stream) {
    std::vector<FieldView> views;
    for (int field = 0; field < bound.type.cell_fields; ++field)
        for (int buffer = 0; buffer < grid.fields()[field].buffers; ++buffer)
            views.push_back(grid.bundle(field, grid.buffer(field, buffer)));
    fill_ghosts(views, grid.cells(), bound.spacetime.inside, bound.boundaries, grid.space(),
                stream);
}

void fill_live_ghosts(const BoundModel& bound, const Grid& grid, const Pass& pass, const Box& box,
                      int reader, const Stream& stream) {
    const Box read = grow(box, on_axes(bound.dims(), bound.radius()));
    const Box& inside = bound.spacetime.inside;
    const Box read_inside = intersect(read, inside);
    if (read_inside == read) return;
    thread_local std::vector<FieldView> views;

    // A star has no corners. Otherwise each axis's rule applies to the ghosts of those before it.
    const bool corners = bound.type.stencil.diagonals;
    Box across = corners ? read_inside : box;
    for (int axis = 0; axis < bound.dims(); ++axis) {
        const Box region = with_range(across, axis, read.low[axis], read.high[axis]);
        if (corners) across = region;
        if (!bound.is_live(axis, 0) && !bound.is_live(axis, 1)) continue;

        // The model's first: on a very short axis, a mirror shows the ghosts of the other face.
        std::array<Boundary, 2> plain{};
        for (const int side : {0, 1}) {
            Launch launch = bound.launch(grid, pass, beyond(inside, region, axis, side), stream);
            if (bound.boundaries.is_plain(2 * axis + side))
                plain[side] = bound.boundaries[axis][side];
            if (!bound.boundaries.has_model(2 * axis + side) || launch.box.empty()) continue;
            launch.face = static_cast<Face>(2 * axis + side);
            launch.hidden = bound.type.stages[pass.stage].hidden;
            bound.kernels.ghosts(launch);
        }
        list_read_along(views, bound, grid, pass, reader, axis);
        mirror_ghosts(views, region, inside, axis, plain, grid.space(), stream);
        if (!bound.rules[2 * axis + 1].empty())
            fill_by_rules(bound, grid, pass, region, reader, axis, stream);
    }
}

void run_stage(const BoundModel& bound, const Grid& grid, const Pass& pass, const Box& box,
               const Stream& stream, int way) {
    if (box.empty()) return;
    fill_live_ghosts(bound, grid, pass, box, pass.stage, stream);
    const Kernels& kernels = bound.kernels;
    const Kernel kernel = kernels.ways[way].stages[pass.stage];
    Launch launch = bound.launch(grid, pass, box, stream);
    launch.shape = kernels.ways[way].shape;
    if (!bound.holds.empty()) launch.least = nullptr;
    const int width = grid.space() == Space::host ? 1 : 32;  // A warp's cells.
    if (bound.type.layers.empty())
        kernel(launch);
    else
        bound.type.layers.divide(launch, width, [&](const Launch& part, bool is_near) {
            (is_near ? kernels.stages_in_layers[pass.stage] : kernel)(part);
        });
    if (pass.marks != nullptr && grid.space() == Space::host)
        apply_marks(*pass.marks, box, pass.step, pass.stage, grid.layout(),
                    [&](int field) { return pass.fields[field].out; });
    if (!bound.holds.empty()) hold_cells(bound, grid, pass, box, stream);
    if (kernels.limits != nullptr && pass.stage + 1 == bound.type.stage_count() &&
        (pass.marks != nullptr || !bound.holds.empty() || grid.space() == Space::host)) {
        thread_local Pass after;
        after = pass;
        for (FieldBuffers& field : after.fields)
            if (field.out != nullptr) field.in = field.out;
        kernels.limits(bound.launch(grid, after, box, stream));
    }
}

}  // namespace halogen::detail
