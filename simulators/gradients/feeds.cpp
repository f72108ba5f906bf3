#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/simulators/gradients/feeds.hpp>
#include <halogen/simulators/state/model_fields.hpp>

namespace halogen::detail {

Feeds::Feeds(Taping& tape, Simulation& follower, bool only_steps)
    : type_(follower.model().type()), follower_(static_cast<ModelFields&>(follower.fields())) {
    const ModelType& taped = tape.model().type();
    const std::vector<int>& moving_media = tape.frames().moving_media();
    for (int from = 0; from < std::ssize(taped.schema.fields); ++from) {
        const FieldInfo& info = taped.schema.fields[from];
        if (info.role == FieldRole::previous) add(before_, "previous_", info, from);
        if (info.role == FieldRole::cell) add(before_, "before_", info, from);
        if (info.role == FieldRole::cell || info.role == FieldRole::medium)
            add(after_, "after_", info, from);
        if (info.role == FieldRole::medium)
            add(std::ranges::count(moving_media, from) > 0 ? before_ : once_, "", info, from);
    }
    // An array brings its ghosts with it.
    const bool has_same_ghosts = follower.record().boundaries == tape.start().boundaries &&
                                 type_.stencil.radius == taped.stencil.radius;
    for (Feed& feed : before_)
        feed.may_borrow = only_steps && has_same_ghosts && never_writes(feed.into);
}

Feeds::~Feeds() {
    for (Feed& feed : before_) give_back(feed);
}

void Feeds::add(std::vector<Feed>& feeds, const char* prefix, const FieldInfo& taped,
                int from) const {
    const std::vector<FieldInfo>& own = follower_.schema().fields;
    const auto found = std::ranges::find(own, prefix + taped.name, &FieldInfo::name);
    if (found == own.end()) return;
    if (found->stored_type() != taped.stored_type() || found->components != taped.components)
        throw InputError(
            fmt::format("the adjoint's {} needs the type of {}", found->name, taped.name));
    feeds.push_back({static_cast<int>(found - own.begin()), from});
}

bool Feeds::never_writes(int field) const {
    return follower_.schema().fields[field].role == FieldRole::cell && !type_.remembers &&
           !has_field(type_.changed_fields(), field) && !type_.is_layered(field);
}

void* Feeds::like_array(const Feed& feed, const Frame& frame) const {
    using Parts = std::vector<std::pair<Strides, Box>>;
    void* array = nullptr;
    const auto parts_of = [&](FieldSet& set, int field) {
        Parts parts;
        set.visit(field, set.owned(), every_cell, [&](const FieldView& view, const Box& cells) {
            parts.emplace_back(view.layout, cells);
            array = view.data;
        });
        return parts;
    };
    const Parts own = parts_of(follower_, feed.into);
    const auto& [set, field] = frame.at(feed.from);
    const bool is_cut_alike = set->domain().partition == follower_.domain().partition;
    return is_cut_alike && own == parts_of(*set, field) ? array : nullptr;
}

void Feeds::give_back(Feed& feed) const {
    if (feed.own_array != nullptr)
        follower_.stored().grids().replace_buffer(feed.into, std::exchange(feed.own_array, {}));
}

// Ranks may differ in whether they borrow, since sets that are cut alike copy without messages.
void Feeds::load_before(const Frame& frame) {
    for (const Feed& feed : std::exchange(once_, {}))
        frame.copy_to(follower_, feed.into, feed.from);
    for (Feed& feed : before_) {
        give_back(feed);
        if (feed.may_borrow) {
            frame.at(feed.from).set->begin_read(frame.at(feed.from).field);
            follower_.begin_write(feed.into);
        }
        if (void* array = feed.may_borrow ? like_array(feed, frame) : nullptr)
            feed.own_array = follower_.stored().grids().replace_buffer(feed.into, array);
        else
            frame.copy_to(follower_, feed.into, feed.from);
    }
}

void Feeds::load_after(const Frame& frame) {
    for (const Feed& feed : after_) frame.copy_to(follower_, feed.into, feed.from);
}

}  // namespace halogen::detail
