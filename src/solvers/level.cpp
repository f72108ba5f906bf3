#include <halogen/solvers/level.hpp>

namespace halogen::detail {
namespace {

int buffers_of(int array, Level::Kind kind, int dims) {
    using enum Level::Kind;
    if (dims == 2 && (array == Level::face_x + 2 || array == Level::edge_x + 2 ||
                      array == Level::long_face_x + 2))
        return 0;
    if (array <= Level::value) return array == Level::value ? 2 : 1;
    if (array < Level::absorption) return kind != uniform ? 1 : 0;
    if (array < Level::direction) return kind == coarse ? 1 : 0;
    if (array <= Level::residual) return kind == coarse ? 0 : array == Level::direction ? 2 : 1;
    return kind == varying ? 1 : 0;
}

std::vector<FieldStorage> arrays_of_level(Level::Kind kind, int dims) {
    std::vector<FieldStorage> arrays;
    arrays.reserve(Level::array_count);
    for (int array = 0; array < Level::array_count; ++array)
        arrays.push_back({.info = {"", array < Level::solution ? ScalarType::f32 : ScalarType::f64},
                          .buffers = buffers_of(array, kind, dims),
                          .halo = Reach::all_round(dims, 1),
                          .ghosts = 1});
    return arrays;
}

}  // namespace

Level::Level(const LevelShape& shape, Kind kind, const Domain& domain, const Links& links)
    : shape_(shape),
      fields_("Poisson", domain, arrays_of_level(kind, domain.partition.dims())),
      layout_(fields_.grids().of(0).layout()) {
    fields_.use_links(links);
}

void Level::exchange(int array, const Reach& reach, int count, int buffer) {
    if (!fields_.halo().has(Beyond::rank) && !fields_.halo().has(Beyond::itself)) return;
    std::vector<HaloPart> parts;
    for (int one = array; one < array + count; ++one)
        if (fields_.storage(one).buffers > 0) parts.push_back({one, reach, buffer});
    fields_.exchange(parts);
}

void Level::merge(int array, const Box& part, const Communicator& ranks, int count) {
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
