#include <bit>

#include <fmt/format.h>

#include <halogen/fields/keepsakes.hpp>

namespace halogen::detail {

void Keepsakes::add(const std::shared_ptr<Keeper>& keeper) {
    std::erase_if(keepers_, [](const auto& other) { return other.expired(); });
    keepers_.push_back(keeper);
}

NamedArrays Keepsakes::collect() {
    NamedArrays arrays = restored_;
    for (const auto& keeper : keepers_)
        if (const auto alive = keeper.lock()) alive->keep(arrays);
    return arrays;
}

void Keepsakes::resume(NamedArrays arrays) {
    restored_ = std::move(arrays);
    for (const auto& keeper : keepers_)
        if (const auto alive = keeper.lock()) alive->resume(restored_);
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
