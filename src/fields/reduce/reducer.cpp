#include <bit>
#include <mutex>

#include <halogen/fields/memory/parallel.hpp>
#include <halogen/fields/reduce/reducer.hpp>
#include <halogen/storage/copy/deep_copy.hpp>

namespace halogen::detail {
namespace {

template <class T>
Totals reduce_on_host(Reduction kind, const FieldView& view, const Box& box,
                      const Box& whole_grid) {
    Totals totals;
    Partial partial(kind, [&totals](double rest) { totals.sum.add(rest); });
    const int width = box.size().x;
    for (int component = 0; component < view.components; ++component) {
        for_each_cell(with_range(box, 0, box.low.x, box.low.x + 1), [&](Coord first) {
            const T* row = static_cast<const T*>(view.at(first)) + component * view.layout.plane;
            const Index cell = index_in(whole_grid, first);
            for (int x = 0; x < width; ++x) partial.add(row[x], cell + x);
        });
    }
    totals.least = partial.finish();
    return totals;
}

}  // namespace

void Reducer::merge(const Totals& part) {
    totals_.sum.add(part.sum);
    totals_.least = std::min(totals_.least, part.least);
}

void Reducer::add(const FieldView& view, const Box& box) {
    if (workspace_.space() == Space::host) {
        std::mutex mutex;
        in_parallel_over(box, workspace_.threads(), [&](const Box& part) {
            const Totals totals = with_stored_type(view.type, [&]<class T>(T) {
                return reduce_on_host<T>(kind_, view, part, whole_grid_);
            });
            const std::scoped_lock lock(mutex);
            merge(totals);
        });
        return;
    }
    if constexpr (HALOGEN_HAS_CUDA) {
        const Stream& stream = workspace_.stream();
        const Pool::Block block = workspace_.cells().acquire(sizeof(Totals));
        const Pool::Block pinned = workspace_.results().acquire(sizeof(Totals));
        // A value can spill twice, and so can each thread.
        for_each_slab(box, ExactSum::capacity / 4 / view.components, [&](const Box& slab) {
            Totals& totals = *new (pinned.data()) Totals;
            copy_bytes(block.data(), Space::device, &totals, Space::pinned, sizeof totals, stream);
            reduce_on_device(kind_, view, slab, whole_grid_, static_cast<Totals*>(block.data()),
                             stream);
            copy_bytes(&totals, Space::pinned, block.data(), Space::device, sizeof totals, stream);
            stream.wait();
            merge(totals);
        });
    }
}

void Reducer::add_zero() {
    Partial partial(kind_, [](double /*rest*/) {});
    partial.add(0.0, 0);
    totals_.least = std::min(totals_.least, partial.finish());
}

void Reducer::combine(const Communicator& communicator) {
    if (is_sum(kind_)) {
        totals_.sum.normalize();
        communicator.reduce(totals_.sum.words(), MPI_SUM);
    } else {
        totals_.least = communicator.reduce(totals_.least, MPI_MIN);
    }
}

double Reducer::value() const {
    if (kind_ == Reduction::norm2) return std::sqrt(totals_.sum.value());
    if (is_sum(kind_)) return totals_.sum.value();
    if (totals_.least == nan_key) return std::numeric_limits<double>::quiet_NaN();
    const auto least = std::bit_cast<double>(ordered(totals_.least));
    return kind_ == Reduction::min ? least : -least;
}

std::optional<Coord> Reducer::cell() const {
    if (totals_.least == no_key) return std::nullopt;
    return position_in(whole_grid_, totals_.least);
}

}  // namespace halogen::detail
