#pragma once

// Finds out which members of a model a function reads.
//
// The function runs on a local copy of the model, which is filled word by word through `read_word`.
// That call is declared pure, so the compiler drops it for every word that the function does not
// use, and the calls that remain leave a note. A build that drops none notes all words, which is
// still a true answer.

#include <atomic>
#include <cstdint>
#include <cstring>
#include <utility>

namespace halogen::detail {

/// The time step in two words, followed by the bytes of a model, with a note for each word.
struct WatchedModel {
    using Word = std::uint32_t;
    /// Each word is a statement to compile, so a larger model is not watched.
    static constexpr std::size_t most_bytes = 2048;

    static constexpr std::size_t words_for(std::size_t model_size) {
        return (sizeof(double) + model_size + sizeof(Word) - 1) / sizeof(Word);
    }

    const Word* words;
    std::atomic<bool>* is_read;
};

[[gnu::pure]] WatchedModel::Word read_word(const WatchedModel& watched, std::size_t word) noexcept;

/// The local copy.
template <class M>
class WatchedCopy {
public:
    explicit WatchedCopy(const WatchedModel& watched) {
        fill(watched, std::make_index_sequence<words - 2>{});
        const WatchedModel::Word halves[]{read_word(watched, 0), read_word(watched, 1)};
        std::memcpy(&dt_, halves, sizeof dt_);  // nvcc crashes on std::bit_cast of an array.
    }

    const M& model() const { return *reinterpret_cast<const M*>(bytes_); }
    double dt() const { return dt_; }

private:
    static constexpr std::size_t words = WatchedModel::words_for(sizeof(M));

    template <std::size_t... I>
    void fill(const WatchedModel& watched, std::index_sequence<I...> /*words*/) {
        [[maybe_unused]] const bool filled[]{put(I, read_word(watched, I + 2))...};
    }
    bool put(std::size_t i, WatchedModel::Word word) {
        std::memcpy(bytes_ + i * sizeof word, &word, sizeof word);
        return true;
    }

    alignas(M) std::byte bytes_[(words - 2) * sizeof(WatchedModel::Word)];
    double dt_;
};

}  // namespace halogen::detail
