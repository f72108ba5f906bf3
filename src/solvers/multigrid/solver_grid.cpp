#include <halogen/solvers/multigrid/solver_grid.hpp>
#include <halogen/solvers/ops/sums.hpp>

namespace halogen::detail {
namespace {

int buffers_of(int array, SolverGrid::Kind kind, bool is_finest, bool is_stretched) {
    using enum SolverGrid::Kind;
    const bool has_fields = kind == varying || kind == directed;
    const bool has_matrix = has_fields || (kind == uniform && !is_finest);
    if (array <= SolverGrid::value) return array == SolverGrid::value ? 2 : 1;
    if (array < SolverGrid::absorption) return has_matrix ? 1 : 0;
    if (array < SolverGrid::direction) return has_matrix && !is_finest ? 1 : 0;
    if (!is_finest) return 0;
    if (array <= SolverGrid::residual) return array == SolverGrid::direction ? 2 : 1;
    if (array == SolverGrid::volume) return is_stretched ? 1 : 0;
    if (array > SolverGrid::b_x && array < SolverGrid::volume) return kind == directed ? 1 : 0;
    return has_fields ? 1 : 0;
}

bool is_of_z(int array) {
    return array == SolverGrid::face_x + 2 || array == SolverGrid::edge_x + 2 ||
           array == SolverGrid::b_x + 2 || array == SolverGrid::long_face_x + 2;
}

std::vector<FieldStorage> arrays_of_grid(const GridPlan& plan, SolverGrid::Kind kind,
                                         bool is_finest, int dims) {
    const bool is_stretched =
        std::ranges::any_of(plan, [](const AxisPlan& axis) { return !axis.widths.empty(); });
    std::vector<FieldStorage> arrays;
    arrays.reserve(SolverGrid::array_count);
    for (int array = 0; array < SolverGrid::array_count; ++array)
        arrays.push_back(
            {.info = {"", array < SolverGrid::solution ? ScalarType::f32 : ScalarType::f64},
             .buffers =
                 dims == 2 && is_of_z(array) ? 0 : buffers_of(array, kind, is_finest, is_stretched),
             .halo = Reach::all_round(dims, 1),
             .ghosts = 1});
    return arrays;
}

}  // namespace

SolverGrid::SolverGrid(GridPlan plan, Kind kind, bool is_finest, const Domain& domain,
                       const Links& links)
    : plan_(std::move(plan)),
      fields_("Poisson", domain, arrays_of_grid(plan_, kind, is_finest, domain.partition.dims())),
      layout_(fields_.grids().of(0).layout()) {
    fields_.use_links(links);
    const auto move = [&]<class T>(const std::vector<T>& table, const T*& start) {
        if (!table.empty())
            start = data_of<T>(tables_.emplace_back(beside_cells(table, domain.workspace)));
    };
    for (int axis = 0; axis < 3; ++axis) {
        AxisShape& shape = shape_[axis] = plan_[axis].shape();
        move(plan_[axis].widths, shape.widths);
        move(plan_[axis].parents, shape.parents);
        move(plan_[axis].children, shape.children);
    }
}

double SolverGrid::total(Array array, Reduction kind, bool by_volume) const {
    if (by_volume && has(volume))
        return sum(WeightedSum{data<double>(array), data<double>(volume), data(diagonal)});
    return sum(Moment{data<double>(array), data(diagonal), kind});
}

void SolverGrid::exchange(int array, const Reach& reach, int count, int buffer) {
    if (!fields_.halo().has(Beyond::rank) && !fields_.halo().has(Beyond::itself)) return;
    std::vector<HaloPart> parts;
    for (int one = array; one < array + count; ++one)
        if (fields_.storage(one).buffers > 0) parts.push_back({one, reach, buffer});
    fields_.exchange(parts);
}

void SolverGrid::merge(int array, const Box& part, const Communicator& ranks, int count) {
    for (int one = array; one < array + count; ++one) {
        if (fields_.storage(one).buffers == 0) continue;
        std::vector<float> all(owned().count());
        if (!part.empty()) {
            const std::vector<std::byte> own = fields_.gather(one, part);
            const auto view = [](const void* values, const Box& cells) {
                return FieldView::interleaved(values, ScalarType::f32, 1, cells, sizeof(float));
            };
            copy_batch(std::array{copy_of(view(all.data(), owned()), part, view(own.data(), part))},
                       Space::host, nullptr);
        }
        ranks.merge(std::as_writable_bytes(std::span(all)));
        fields_.write(one, owned(), all.data());
    }
}

}  // namespace halogen::detail
