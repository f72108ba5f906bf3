#include <exception>
#include <vector>

#include <halogen/fields/memory/parallel.hpp>
#include <halogen/storage/copy/copy_axes.hpp>

namespace halogen::detail {
namespace {

constexpr Index cells_worth_a_thread = 1 << 13;

}  // namespace

void in_parallel(int threads, const std::function<void(int)>& work) {
    if (threads == 1) return work(0);
    std::exception_ptr failure;
#pragma omp parallel for num_threads(threads) schedule(static)
    for (int part = 0; part < threads; ++part) {
        try {
            work(part);
        } catch (...) {
#pragma omp critical
            failure = std::current_exception();
        }
    }
    if (failure) std::rethrow_exception(failure);
}

void in_parallel_over(const Box& box, int threads, const std::function<void(const Box&)>& work) {
    if (box.empty()) return;
    const int axis = box.size().z > 1 ? 2 : box.size().y > 1 ? 1 : 0;
    const Index length = box.size()[axis];
    const auto parts = static_cast<int>(
        std::clamp<Index>(box.count() / cells_worth_a_thread, 1, std::min<Index>(threads, length)));
    const auto cut = [&](int part) {
        return box.low[axis] + static_cast<int>(length * part / parts);
    };
    in_parallel(parts, [&](int part) { work(with_range(box, axis, cut(part), cut(part + 1))); });
}

void copy_in_parallel(std::span<const StridedCopy> copies, int threads, Space where,
                      const Stream& stream) {
    Index count = 0;
    for (const StridedCopy& copy : copies) count += element_count(copy);
    const auto parts = static_cast<int>(std::min<Index>(count / cells_worth_a_thread, threads));
    if (parts <= 1) return copy_batch(copies, where, stream);

    // Each thread takes some of each copy, as a face across x costs more an element than the
    // others.
    std::vector<std::vector<StridedCopy>> shares(parts);
    int next = 0;
    for (const StridedCopy& copy : copies)
        for_each_piece(copy, cells_worth_a_thread, [&](const StridedCopy& piece) {
            shares[next].push_back(piece);
            next = (next + 1) % parts;
        });
    in_parallel(parts, [&](int part) { copy_batch(shares[part], where, stream); });
}

}  // namespace halogen::detail
