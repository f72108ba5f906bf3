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
    };

    explicit MediaChanges(ModelFields& fields) : fields_(fields) {}

    /// The field follows a file, whatever the model says.
    void note_forced(int field) { forced_.insert(field); }
    /// Collective. The media that must be made anew. Throws InputError if one of those holds other
    /// values than `before` gives.
    std::vector<int> outdated(const Inputs& before, const Inputs& after);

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

    bool gives_watched_media(const Inputs& inputs) const;
    /// For each field of the schema, 1 if it differs in this rank's cells.
    std::vector<int> compare_and_watch(const Inputs& before, const Inputs& after);
    std::vector<int> compare_with_stored(const Inputs& inputs) const;

    ModelFields& fields_;
    std::set<int> forced_;
    std::optional<Reads> reads_;
};

}  // namespace halogen::detail
