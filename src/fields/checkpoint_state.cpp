#include <bit>

#include <fmt/format.h>

#include <halogen/fields/checkpoint_state.hpp>

namespace halogen::detail {

void CheckpointState::add(const std::shared_ptr<Checkpointed>& part) {
    std::erase_if(parts_, [](const auto& other) { return other.expired(); });
    parts_.push_back(part);
}

std::vector<std::shared_ptr<Checkpointed>> CheckpointState::parts() const {
    std::vector<std::shared_ptr<Checkpointed>> alive;
    for (const auto& part : parts_)
        if (auto held = part.lock()) alive.push_back(std::move(held));
    return alive;
}

NamedArrays CheckpointState::collect() {
    NamedArrays arrays = restored_;
    for (const auto& part : parts()) part->keep(arrays);
    return arrays;
}

void CheckpointState::resume(NamedArrays arrays) {
    restored_ = std::move(arrays);
    for (const auto& part : parts()) part->resume(restored_);
}

std::string fingerprint(const std::vector<double>& numbers) {
    std::uint64_t mixed = numbers.size();
    for (const double number : numbers) {
        mixed = (mixed ^ std::bit_cast<std::uint64_t>(number)) * 0x9E3779B97F4A7C15;
        mixed ^= mixed >> 32;
    }
    return fmt::format("{:016x}", mixed);
}

}  // namespace halogen::detail
