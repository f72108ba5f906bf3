#pragma once

#include <span>

#include <halogen/io/history/job_identity.hpp>
#include <halogen/io/recorders/sums/box_file.hpp>

namespace halogen::detail {

/// What Spectra and Averages share: finding their sums in a checkpoint, and writing their file
/// without overwriting another. Calls are collective.
class BoxSums : public Checkpointed, public std::enable_shared_from_this<BoxSums> {
public:
    void note_interval(Index steps, double time);
    void finish(const Communicator& ranks);
    /// Later checkpoints leave the sums out, and another recorder may have the file.
    void stop() { is_stopped_ = true; }

    void keep(NamedArrays& kept) final;
    /// A simulator whose recorders have started cannot be restarted.
    void resume(const NamedArrays& /*arrays*/) final {}

protected:
    /// An array that checkpoints hold. Its name follows the recorder's key.
    struct Array {
        std::string name;
        std::span<double> values;
        bool is_times = false;  ///< Then `values` is unused: it holds the first and the last time.
    };

    BoxSums(std::string kind, std::string file) : header{std::move(kind)}, file_(std::move(file)) {}

    /// Before the sums are made. Throws InputError if the file cannot be written, or is in use.
    void check_file(RunView run);
    /// Once they have been made. Nothing before `first_time` is to count.
    void begin(RunView run, const std::string& key_suffix, double first_time);
    /// Before the sums or times are first used: takes them from the checkpoint of a restart. Throws
    /// InputError where starting afresh would drop what that holds.
    void take_saved();
    /// Before each sample.
    void prepare_sample(const Communicator& ranks);

    /// Each brings the sums together on every rank.
    virtual std::vector<Array> arrays() = 0;
    virtual std::vector<BoxDataset> datasets() = 0;

    BoxHeader header;

private:
    /// A recorder whose sums a checkpoint holds.
    struct Saved {
        std::string key, family, options, file;
    };

    std::vector<std::shared_ptr<BoxSums>> others() const;
    std::vector<Saved> saved_recorders() const;
    bool can_continue(const Saved& saved, const NamedArrays& held);
    std::optional<Saved> choose(const std::vector<Saved>& all);
    void make_way();

    std::filesystem::path file_;
    std::optional<JobIdentity> job_;
    std::vector<std::weak_ptr<BoxSums>> others_;  ///< Of the same simulator.

    /// The family is a hash of what must stay the same for sums to go on. The options, which are
    /// the arrays and the interval, tell the members of a family apart. The key is the family and,
    /// for all members but one, a number; it is empty until `take_saved`.
    std::string family_, interval_, options_, key_;
    NamedArrays held_;  ///< The checkpoint's, until then.
    std::optional<Saved> continued_;
    double continued_time_ = 0;
    bool wants_the_past_ = true;

    bool has_made_way_ = false, has_written_ = false, is_written_ = false, is_stopped_ = false;
};

}  // namespace halogen::detail
