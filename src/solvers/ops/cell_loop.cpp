#include <bit>

#include <halogen/solvers/ops/cell_loop.hpp>
#include <halogen/storage/copy/deep_copy.hpp>

namespace halogen::detail {
namespace {

/// Calls `add` with so many empty sums in the cells' memory, and returns what it has made of them.
std::vector<ExactSum> sums_beside_cells(Workspace& workspace, Index count,
                                        const std::function<void(ExactSum*)>& add) {
    if (workspace.space() == Space::host) {
        std::vector<ExactSum> sums(count);
        add(sums.data());
        return sums;
    }
    const Index bytes = count * Index{sizeof(ExactSum)};
    const Pool::Block pinned = workspace.results().acquire(bytes);
    auto* sums = static_cast<ExactSum*>(workspace.temporary(bytes));
    workspace.copy(std::array{StridedCopy{
        .to = sums, .element_size = 8, .extent = {bytes / 8, 1, 1, 1}, .to_stride = {1}}});
    add(sums);
    copy_bytes(pinned.data(), Space::pinned, sums, Space::device, bytes, workspace.stream());
    workspace.stream().wait();
    return {data_of<ExactSum>(pinned), data_of<ExactSum>(pinned) + count};
}

}  // namespace

void RowSum::add(double* terms, int count) {
    const int whole = round_up(count, lanes);
    std::fill(terms + count, terms + whole, 0);
    std::uint64_t any_left = 0;
    for (double* some = terms; some != terms + whole; some += lanes) {
        HALOGEN_INDEPENDENT
#pragma GCC unroll 1
        for (int i = 0; i < lanes; ++i) {
            some[i] = lanes_.add(some[i], i);
            any_left |= std::bit_cast<std::uint64_t>(some[i]) << 1;
        }
    }
    for (int i = 0; any_left != 0 && i < whole; ++i)
        if (terms[i] != 0) rest_.add(terms[i]);
}

void RowSum::add_to(ExactSum& shared) {
    lanes_.flush([&](double part) { rest_.add(part); });
    rest_.normalize();
    for (int word = 0; word < ExactSum::word_count; ++word)
        if (rest_.data[word] != 0) shared.add_atomically(word, rest_.data[word]);
}

std::vector<double> exact_totals(const Communicator& ranks, Workspace& workspace, Index count,
                                 int parts, const std::function<void(ExactSum*)>& add) {
    const std::vector<ExactSum> sums = sums_beside_cells(workspace, count * parts, add);
    std::vector<Index> words;
    words.reserve(count * ExactSum::word_count);
    for (Index i = 0; i < count; ++i) {
        ExactSum total;
        for (int part = 0; part < parts; ++part) total.add(sums[i * parts + part]);
        total.normalize();
        words.insert(words.end(), total.words().begin(), total.words().end());
    }
    ranks.reduce(std::span(words), MPI_SUM);
    std::vector<double> values(count);
    for (Index i = 0; i < count; ++i) {
        ExactSum total;
        std::copy_n(&words[i * ExactSum::word_count], ExactSum::word_count, total.data);
        values[i] = total.value();
    }
    return values;
}

}  // namespace halogen::detail
