#pragma once

// How `halogen steer` talks to a running job: through files in FOLDER/.steer. A request appears as
// ID.request by a rename. The job claims it by renaming it to ID.taken, and replaces that by
// ID.answer. The sender withdraws a request by removing it, so just one of the two succeeds.

#include <chrono>
#include <functional>
#include <string>
#include <vector>

#include <halogen/core/geometry/coord.hpp>

namespace halogen::detail {

struct SteeringRequest {
    enum class Action { set, snapshot, checkpoint, stop };

    Action action = Action::stop;
    std::string name{}, value{};  ///< Of the parameter to set.

    /// "set NAME=VALUE", "snapshot", "checkpoint" or "stop". Throws InputError for anything else.
    static SteeringRequest parse(const std::string& text);
};

/// The job's end, for rank 0 alone. Nothing here communicates. Trouble with the files is the
/// sender's to report: it never throws and so never ends a run.
class SteeringInbox {
public:
    struct Letter {
        std::string id;
        std::string text;  ///< To broadcast. SteeringRequest::parse accepts it.
    };

    /// Discards what was sent to earlier jobs. Make it once the folder's lock is held.
    explicit SteeringInbox(const std::string& folder);

    /// Claims the waiting requests, oldest first; answer each. One failed opendir if nobody steers.
    std::vector<Letter> take() const;

    void accept(const Letter& letter, Index step) const;
    void refuse(const Letter& letter, const std::string& reason) const;

private:
    std::string box_;
};

/// The sender's end. Returns the step at which the job accepted `text`. Throws InputError if it
/// refused, and Error if no job holds the folder or none answered before `patience` ran out or
/// `interrupted` said so. No request stays behind.
Index steer(const std::string& folder, const std::string& text,
            std::chrono::duration<double> patience, const std::function<bool()>& interrupted);

}  // namespace halogen::detail
