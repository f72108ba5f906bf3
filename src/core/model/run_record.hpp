#pragma once

// All that is known of a run besides its fields. It is the same on every rank.

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include <halogen/core/geometry/boundary.hpp>
#include <halogen/core/geometry/clock.hpp>
#include <halogen/core/geometry/geometry.hpp>
#include <halogen/core/geometry/stack.hpp>
#include <halogen/core/model/schema.hpp>
#include <halogen/core/model/table.hpp>

namespace halogen::detail {

struct Parameter {
    std::string name;
    Scalar value;                     ///< That of the first member, if there are any.
    std::vector<Scalar> by_member{};  ///< Empty unless they differ.

    /// With one value for each member.
    static Parameter of_members(std::string name, std::vector<Scalar> values);
    const Scalar& of(int member) const { return by_member.empty() ? value : by_member[member]; }
    /// Values that differ have commas between them.
    std::string text() const;
};

/// Bytes that a checkpoint keeps for sources, traces and spectra.
using NamedArrays = std::map<std::string, TableBytes>;

/// What the next step depends on, and so what a restart needs.
struct RunRecord {
    Geometry geometry;
    Index step = 0;
    Clock clock;
    std::uint64_t seed = 0;
    Boundaries boundaries{};
    std::vector<Parameter> parameters{};
    std::map<std::string, double> values{};  ///< What events remember.
    std::vector<TableBytes> tables{};  ///< The model's, in order, for one member after another.
    int members = 0;

    double time() const { return clock.time_at(step); }
    Stack stack() const { return {members, geometry.size.z}; }
    /// The record of a run that is that member alone.
    RunRecord of_member(int member) const;
};

/// Texts by name, which every snapshot and checkpoint stores.
using Notes = std::map<std::string, std::string>;

/// The name of the note with an axis's "long_name" or "units", as an input file had them.
inline std::string axis_note(int axis, const std::string& attribute) {
    return "xyz"[axis] + ("_" + attribute);
}

/// The identity of the job that has these notes. A run's first job has the identity of the run.
inline std::string job_of(const std::string& run, const Notes& notes) {
    const auto job = notes.find("job");
    return job == notes.end() ? run : job->second;
}

/// How the run came about, and what it has to do with files. A restart replaces it.
struct History {
    std::string run;          ///< Tells this run's files from another's; empty before the first.
    Index restart_step = -1;  ///< Of the checkpoint that was restored, if any.
    Notes notes;
    std::string parent_job{};  ///< The job that wrote that checkpoint.
    /// The absolute paths of the files that fields have been loaded from. No output displaces them.
    std::set<std::string> inputs{};

    /// The last step up to which a folder's files are this simulator's past.
    struct Written {
        Index last_step = -1;
        bool has_later_files = false;
    };
    std::map<std::string, Written> written{};  ///< By folder.
    /// Holds the folders that were last written to, so that a recorder which is made anew for each
    /// file does not have to look through its folder again.
    std::vector<std::shared_ptr<void>> recent_folders{};

    std::string job() const { return job_of(run, notes); }
    /// The simulator has returned to that step, or with -1 to before its first values.
    void go_back(Index step) {
        if (step < restart_step) restart_step = -1;
        for (auto& [folder, files] : written)
            if (step < files.last_step) files = {step, true};
    }
};

}  // namespace halogen::detail
