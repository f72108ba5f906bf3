#include <cmath>
#include <set>

#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/simulators/gradients/frames.hpp>

namespace halogen::detail {

Frame::Frame(FieldSet& live) {
    const std::shared_ptr<FieldSet> set(std::shared_ptr<void>(), &live);
    for (int field = 0; field < std::ssize(live.schema().fields); ++field) put(field, {set, field});
}

Frames::Frames(FieldSet& fields, std::shared_ptr<SavedMemory> memory, double bytes)
    : memory_(std::move(memory)),
      cells_(fields.schema().fields_with(FieldRole::cell)),
      previous_(fields.schema().fields_with(FieldRole::previous)),
      media_(fields.schema().fields_with(FieldRole::medium)),
      levels_a_state_(previous_.empty() ? 1 : 2),
      bytes_(bytes),
      plan_(levels_a_state_) {
    if (!(bytes >= 0))
        throw InputError(
            fmt::format("a tape's memory is {}, but must be a number of bytes", bytes));
    measure(fields);
}

void Frames::measure(FieldSet& fields) {
    const auto most = [&](const std::vector<int>& some) {
        return static_cast<double>(
            fields.communicator().reduce(SavedFields::bytes_for(fields, some), MPI_MAX));
    };
    const double fixed = most(media_), level = std::max(most(cells_) + most(moving_media_), 1.0);
    const double least = fixed + levels_a_state_ * level;
    // The adjoint's own fields, and a second simulator for the steps taken again, need the rest.
    if (bytes_ == 0)
        bytes_ = std::max(least, static_cast<double>(memory_->free_bytes(fields.domain())) / 2);
    bytes_ = fields.communicator().reduce(bytes_, MPI_MIN);
    if (bytes_ < least)
        throw InputError(fmt::format("a tape's memory is {:.0f} bytes, but must be at least {:.0f}",
                                     bytes_, least));
    constexpr double plenty = 1e15;
    capacity_ = static_cast<Index>(std::min((bytes_ - fixed) / level, plenty));
}

void Frames::follow_medium(FieldSet& fields, int field) {
    if (std::ranges::count(moving_media_, field) > 0) return;
    moving_media_.push_back(field);
    measure(fields);
}

void Frames::keep(FieldSet& fields, Index position, bool is_step) {
    Frame frame = frames_.empty() ? Frame() : first();
    const auto save = [&](const std::vector<int>& some) {
        if (some.empty()) return;
        const auto saved = std::make_shared<SavedFields>(fields, some, memory_);
        for (const int field : some) frame.put(field, {saved, field});
    };
    save(frames_.empty() ? media_ : moving_media_);
    save(cells_);
    if (!frames_.contains(position - 1))
        save(previous_);
    else
        for (std::size_t i = 0; i < previous_.size(); ++i)
            frame.put(previous_[i], last().at(is_step ? cells_[i] : previous_[i]));
    used_ += levels_of(position);
    frames_.emplace(position, std::move(frame));
}

bool Frames::has_room_for(Index position) const { return used_ + levels_of(position) <= capacity_; }

Index Frames::next_to_keep(Index goal) {
    return last_position() +
           plan_.next(goal - last_position() + 1, capacity_ - used_ + levels_a_state_);
}

void Frames::thin_out_for(Index goal) {
    std::set<Index> wanted{0};
    for (Index at = 0, levels = capacity_; at < last_position();) {
        const Index further = plan_.next(goal - at + 1, levels);
        levels -= further == 1 ? 1 : levels_a_state_;
        at += further;
        if (at >= goal) break;
        if (at <= last_position()) wanted.insert(std::prev(frames_.upper_bound(at))->first);
    }
    std::erase_if(frames_, [&](const auto& frame) { return !wanted.contains(frame.first); });
    used_ = 0;
    for (const auto& [position, frame] : frames_) used_ += levels_of(position);
}

void Frames::drop_after(Index position) {
    while (last_position() > position) {
        used_ -= levels_of(last_position());
        frames_.erase(last_position());
    }
}

}  // namespace halogen::detail
