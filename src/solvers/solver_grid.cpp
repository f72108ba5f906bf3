#include <halogen/solvers/ops/gradient.hpp>
#include <halogen/solvers/solver_grid.hpp>

namespace halogen::detail {
namespace {

int buffers_of(int array, SolverGrid::Kind kind, int dims) {
    using enum SolverGrid::Kind;
    if (dims == 2 && (array == SolverGrid::face_x + 2 || array == SolverGrid::edge_x + 2 ||
                      array == SolverGrid::long_face_x + 2))
        return 0;
    if (array <= SolverGrid::value) return array == SolverGrid::value ? 2 : 1;
    if (array < SolverGrid::absorption) return kind != uniform ? 1 : 0;
    if (array < SolverGrid::direction) return kind == coarse ? 1 : 0;
    if (array <= SolverGrid::residual)
        return kind == coarse ? 0 : array == SolverGrid::direction ? 2 : 1;
    return kind == varying ? 1 : 0;
}

std::vector<FieldStorage> arrays_of_grid(SolverGrid::Kind kind, int dims) {
    std::vector<FieldStorage> arrays;
    arrays.reserve(SolverGrid::array_count);
    for (int array = 0; array < SolverGrid::array_count; ++array)
        arrays.push_back(
            {.info = {"", array < SolverGrid::solution ? ScalarType::f32 : ScalarType::f64},
             .buffers = buffers_of(array, kind, dims),
             .halo = Reach::all_round(dims, 1),
             .ghosts = 1});
    return arrays;
}

}  // namespace

SolverGrid::SolverGrid(const GridShape& shape, Kind kind, const Domain& domain, const Links& links)
    : shape_(shape),
      fields_("Poisson", domain, arrays_of_grid(kind, domain.partition.dims())),
      layout_(fields_.grids().of(0).layout()) {
    fields_.use_links(links);
}

double SolverGrid::total(Array array, Reduction kind) const {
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
