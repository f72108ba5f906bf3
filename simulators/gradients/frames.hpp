#pragma once

#include <map>

#include <halogen/fields/saved_fields.hpp>
#include <halogen/simulators/gradients/binomial.hpp>

namespace halogen::detail {

/// The fields of a run at one moment, wherever each is held.
class Frame {
public:
    /// A field of a set.
    struct Place {
        std::shared_ptr<FieldSet> set;
        int field;
    };

    Frame() = default;
    /// As they are in that set, which must outlive this and then stay as it is.
    explicit Frame(FieldSet& live);

    /// By the index in the run's schema.
    const Place& at(int field) const { return places_.at(field); }
    void put(int field, Place place) { places_[field] = std::move(place); }
    /// Collective.
    void copy_to(FieldSet& set, int into, int field) const {
        set.copy(into, *at(field).set, at(field).field);
    }

private:
    std::map<int, Place> places_;
};

/// The frames that a tape keeps within its memory, by *position*: the number of steps and other
/// changes since it began. Unless noted, calls are collective.
class Frames {
public:
    /// `bytes` is for each rank; 0 for a share of what is free. Throws InputError if it is too few.
    Frames(FieldSet& fields, std::shared_ptr<SavedMemory> memory, double bytes);

    /// From now on, each frame also has that medium. Throws InputError if the memory is too small.
    void follow_medium(FieldSet& fields, int field);
    /// Keeps a frame after the last. `is_step` says whether a step led to that position.
    void keep(FieldSet& fields, Index position, bool is_step);

    // Not collective.
    /// The position to keep next, on the way from the last frame to `goal`. If that is the goal,
    /// there may be no room for it.
    Index next_to_keep(Index goal);
    bool has_room_for(Index position) const;
    /// The last position that needs no step to be taken again.
    Index last_without_repeats() const { return plan_.without_repeats(capacity_) - 1; }
    /// Drops those that would not have been kept on the way to `goal`.
    void thin_out_for(Index goal);
    void drop_after(Index position);
    const std::vector<int>& moving_media() const { return moving_media_; }
    const Frame& first() const { return frames_.begin()->second; }
    const Frame& last() const { return frames_.rbegin()->second; }
    Index last_position() const { return frames_.rbegin()->first; }

private:
    void measure(FieldSet& fields);
    int levels_of(Index position) const {
        return frames_.contains(position - 1) ? 1 : levels_a_state_;
    }

    std::shared_ptr<SavedMemory> memory_;
    std::vector<int> cells_, previous_, media_, moving_media_;
    int levels_a_state_;
    double bytes_;
    Index capacity_ = 0, used_ = 0;  ///< In levels.
    BinomialPlan plan_;
    std::map<Index, Frame> frames_;
};

}  // namespace halogen::detail
