#pragma once

#include <bit>
#include <cstdint>
#include <vector>

#include <halogen/core/geometry/coord.hpp>

namespace halogen::detail {

/// Some cells of a box, numbered x fastest. It is a bitmap of the rows that have any, so adding a
/// cell again costs no memory. Millions of points with 512 cells each would not fit a list.
class CellSet {
public:
    CellSet() = default;
    explicit CellSet(const Box& box)
        : box_(box),
          words_a_row_(ceil_div(box.size().x, 32)),
          rows_(box.empty() ? 0 : box.count() / box.size().x, -1) {}

    void add(Coord cell) {
        Index& row = rows_[row_of(cell)];
        if (row < 0) {
            row = std::ssize(words_);
            words_.resize(words_.size() + words_a_row_);
        }
        words_[word_of(cell)].bits |= bit_of(cell);
    }

    /// After the last `add`.
    void number_cells() {
        for (const Index row : rows_) {
            for (Index i = row; row >= 0 && i < row + words_a_row_; ++i) {
                words_[i].before = size_;
                size_ += std::popcount(words_[i].bits);
            }
        }
    }

    std::uint32_t size() const { return size_; }
    std::uint32_t number_of(Coord cell) const {
        const Word& word = words_[word_of(cell)];
        return word.before + std::popcount(word.bits & (bit_of(cell) - 1));
    }

    /// Calls `visit(cell, number)` for each, in order.
    template <class Visit>
    void for_each(Visit visit) const {
        std::uint32_t number = 0;
        for (Index row = 0; row < std::ssize(rows_); ++row) {
            if (rows_[row] < 0) continue;
            const Coord first = position_in(box_, row * box_.size().x);
            for (int i = 0; i < words_a_row_; ++i)
                for (std::uint32_t bits = words_[rows_[row] + i].bits; bits != 0; bits &= bits - 1)
                    visit(first + Coord{32 * i + std::countr_zero(bits)}, number++);
        }
    }

private:
    struct Word {
        std::uint32_t bits = 0, before = 0;
    };

    Index row_of(Coord cell) const {
        return cell.y - box_.low.y + Index{cell.z - box_.low.z} * box_.size().y;
    }
    Index word_of(Coord cell) const { return rows_[row_of(cell)] + (cell.x - box_.low.x) / 32; }
    std::uint32_t bit_of(Coord cell) const { return 1U << (cell.x - box_.low.x) % 32; }

    Box box_{};
    int words_a_row_ = 0;
    std::vector<Index> rows_;  ///< Where each begins in `words_`, or -1.
    std::vector<Word> words_;
    std::uint32_t size_ = 0;
};

}  // namespace halogen::detail
