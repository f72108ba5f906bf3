#include <halogen/fields/ghosts.hpp>
#include <halogen/fields/points/mark_table.hpp>
#include <halogen/simulators/model/access_table.hpp>
#include <halogen/simulators/planning/round_plan.hpp>
#include <halogen/simulators/stepping/single_stage.hpp>
#include <halogen/storage/device/stream.hpp>

namespace halogen::detail {
namespace {

/// Of the numbers that `reader`, a stage or `observing`, reads in other cells along an axis.
void list_read_along(std::vector<FieldView>& views, const BoundModel& bound, const Grid& grid,
                     const Pass& pass, int reader, int axis) {
    const ModelType& type = bound.type;
    // A model's ghost in a corner may be made from any number of a mirror's.
    const bool is_all_read = has_model_ghosts(bound.boundaries);
    views.clear();
    for (int field = 0; field < type.cell_fields; ++field) {
        const auto is_read = [&](int component) {
            const Reach& reach = type.access->reach(reader, field, component);
            return is_all_read || reach.low[axis] > 0 || reach.high[axis] > 0;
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
        const auto& [low, high] = bound.boundaries[axis];
        for (const int side : {0, 1}) {
            Launch launch = bound.launch(grid, pass, beyond(inside, region, axis, side), stream);
            if ((side == 0 ? low : high).kind != BoundaryKind::model || launch.box.empty())
                continue;
            launch.face = static_cast<Face>(2 * axis + side);
            launch.hidden = bound.type.stages[pass.stage].hidden;
            bound.kernels.ghosts(launch);
        }
        list_read_along(views, bound, grid, pass, reader, axis);
        mirror_ghosts(views, region, inside, axis, bound.boundaries[axis], grid.space(), stream);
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
    const int width = grid.space() == Space::host ? 1 : 32;  // A warp's cells.
    if (bound.type.layers.empty())
        kernel(launch);
    else
        bound.type.layers.run(launch, width, kernel, kernels.stages_in_layers[pass.stage]);
    if (pass.marks != nullptr && grid.space() == Space::host)
        apply_marks(*pass.marks, box, pass.step, pass.stage, grid.layout(),
                    [&](int field) { return pass.fields[field].out; });
    if (kernels.limits != nullptr && pass.stage + 1 == bound.type.stage_count() &&
        (pass.marks != nullptr || grid.space() == Space::host)) {
        thread_local Pass after;
        after = pass;
        for (FieldBuffers& field : after.fields)
            if (field.out != nullptr) field.in = field.out;
        kernels.limits(bound.launch(grid, after, box, stream));
    }
}

}  // namespace halogen::detail
