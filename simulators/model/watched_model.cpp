#include <halogen/simulators/model/watched_model.hpp>

namespace halogen::detail {

// No optimiser may see into this: it would take the attribute's word, and drop the note.
#ifdef __clang__
[[clang::optnone]]
#else
[[gnu::noipa]]
#endif
WatchedModel::Word read_word(const WatchedModel& watched, std::size_t word) noexcept {
    watched.is_read[word].store(true, std::memory_order_relaxed);
    return watched.words[word];
}

}  // namespace halogen::detail
