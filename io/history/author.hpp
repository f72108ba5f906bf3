#pragma once

#include <halogen/io/history/job_identity.hpp>

namespace halogen::detail {

struct Author : JobIdentity {
    using JobIdentity::JobIdentity;
    bool is_writing(RunView view) const { return view.history.job() == job; }
};

inline void note_possible_branch(History& /*history*/) {}

}  // namespace halogen::detail
