#pragma once

#include <set>

#include <halogen/simulators/model/watched_model.hpp>
#include <halogen/simulators/state/model_fields.hpp>

namespace halogen::detail {

/// Decides what a change of the model does to the media that `medium` has made from it. It keeps no
/// history: a medium is the model's own if it holds what `medium` gives. So the answer is the same
/// after a restart.
class MediaChanges {
public:
    /// All that `medium` depends on.
    struct Inputs {
        const ModelInstance& model;
        Spacetime spacetime;

        Spacetime spacetime_of(int member) const {
            Spacetime own = spacetime;
            own.seed += member;
            return own;
        }
    };

    explicit MediaChanges(ModelFields& fields) : fields_(fields) {}

    /// The field follows a file, whatever the model says.
    void note_forced(int field) { forced_.insert(field); }
    /// Collective. The media that must be made anew, for each of the chosen members that has any.
    /// Throws InputError if one of those holds other values than `before` gives.
    std::map<int, std::vector<int>> outdated(const Inputs& before, const Inputs& after);

private:
    using Words = std::vector<WatchedModel::Word>;

    /// What `medium` read when it was last watched. Any model that agrees in those words gives the
    /// same media in these cells, so most changes need no pass over the grid.
    struct Reads {
        Box cells;
        Spacetime spacetime;
        Words words;
        std::vector<bool> is_read;
        std::vector<TableBytes> tables;  ///< Held, so that no others can have their addresses.
    };

    /// Collective. What `find` gives for each of the chosen members in turn, on any of its ranks.
    std::vector<int> by_member(const std::function<std::vector<int>(int)>& find) const;
    bool gives_watched_media(const Inputs& inputs, int member) const;
    /// For each field of the schema, 1 if it differs in this rank's cells of the member.
    std::vector<int> compare_and_watch(const Inputs& before, const Inputs& after, int member);
    std::vector<int> compare_with_stored(const Inputs& inputs, int member) const;

    ModelFields& fields_;
    std::set<int> forced_;
    std::map<int, Reads> reads_;  ///< By member.
};

}  // namespace halogen::detail
