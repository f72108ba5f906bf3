#include <exception>

#include <halogen/simulators/parallel.hpp>

namespace halogen::detail {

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
    constexpr Index cells_worth_a_thread = 1 << 13;
    const int axis = box.size().z > 1 ? 2 : box.size().y > 1 ? 1 : 0;
    const Index length = box.size()[axis];
    const auto parts = static_cast<int>(
        std::clamp<Index>(box.count() / cells_worth_a_thread, 1, std::min<Index>(threads, length)));
    const auto cut = [&](int part) {
        return box.low[axis] + static_cast<int>(length * part / parts);
    };
    in_parallel(parts, [&](int part) { work(with_range(box, axis, cut(part), cut(part + 1))); });
}

}  // namespace halogen::detail
