#include <mutex>

#include <halogen/core/runtime.hpp>
#include <halogen/io/folder/pending_file.hpp>
#include <halogen/io/history/job_identity.hpp>
#include <halogen/io/restart/partners.hpp>

namespace halogen::detail {

struct RunsOfThisProcess {
    std::mutex mutex;
    std::set<std::string> runs;

    void add(const std::string& run) {
        const std::scoped_lock lock(mutex);
        runs.insert(run);
    }
};

JobIdentity::JobIdentity(RunView view)
    : parent_job(view.history.parent_job),
      restart_step(view.history.restart_step),
      inputs(view.history.inputs) {
    if (view.history.run.empty())
        view.history.run = view.fields.communicator().broadcast(unique_token());
    run = view.history.run;
    job = view.history.job();
    for (const FieldInfo& field : view.fields.schema().fields) fields.push_back(field.name);
    process_wide<RunsOfThisProcess>().add(run);
}

History resumed_history(const Communicator& ranks, const FileHeader& checkpoint) {
    History history{checkpoint.run, checkpoint.record.step, checkpoint.notes,
                    job_of(checkpoint.run, checkpoint.notes)};
    history.notes.erase(partners_name);
    history.notes["job"] = ranks.broadcast(unique_token());
    process_wide<RunsOfThisProcess>().add(history.run);
    return history;
}

bool is_run_of_this_process(const std::string& run) {
    auto& known = process_wide<RunsOfThisProcess>();
    const std::scoped_lock lock(known.mutex);
    return known.runs.contains(run);
}

void forget_runs_of_this_process() {
    auto& known = process_wide<RunsOfThisProcess>();
    const std::scoped_lock lock(known.mutex);
    known.runs.clear();
}

}  // namespace halogen::detail
