#pragma once

#include <halogen/simulators/gradients/taping.hpp>

namespace halogen::detail {

/// Gives a follower's fields those of the taped model, by the names in reversal.hpp. All calls are
/// collective.
class Feeds {
public:
    /// A follower that `only_steps` may read a frame's arrays where they lie, while this lives.
    /// Throws InputError if a field has another type than the one that it takes.
    Feeds(Taping& tape, Simulation& follower, bool only_steps);
    Feeds(const Feeds&) = delete;
    Feeds& operator=(const Feeds&) = delete;
    ~Feeds();

    /// The frame must stay as it is until the follower's step has been queued.
    void load_before(const Frame& frame);
    void load_after(const Frame& frame);

private:
    struct Feed {
        int into, from;
        bool may_borrow = false;
        void* own_array = nullptr;  ///< While it has borrowed another.
    };

    void add(std::vector<Feed>& feeds, const char* prefix, const FieldInfo& taped, int from) const;
    bool never_writes(int field) const;
    /// The frame's array, if it has the layout of the follower's.
    void* like_array(const Feed& feed, const Frame& frame) const;
    void give_back(Feed& feed) const;

    const ModelType& type_;
    ModelFields& follower_;
    std::vector<Feed> once_, before_, after_;
};

}  // namespace halogen::detail
