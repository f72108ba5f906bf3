#pragma once

// Checks that all ranks are doing the same thing.

#include <halogen/comm/mpi/communicator.hpp>
#include <halogen/fields/points/source.hpp>
#include <halogen/simulators/model/model_instance.hpp>
#include <halogen/simulators/options.hpp>

namespace halogen::detail {

/// Values that must be the same on all ranks, each with a name for messages.
class SharedValues {
public:
    explicit SharedValues(const Communicator& ranks) : ranks_(ranks) {}

    SharedValues& add(std::string name, std::string text);
    SharedValues& add(std::string name, std::span<const std::byte> bytes);
    /// Those that the result depends on.
    SharedValues& add(const Options& options);
    /// The parameters, and the tables that it does not share with `checked`.
    SharedValues& add(const ModelInstance& model, const ModelInstance* checked = nullptr);
    SharedValues& add(const Source& source);

    /// Collective. Throws InputError, which names the first that differs.
    void require_same() const;

private:
    const Communicator& ranks_;
    std::vector<std::pair<std::string, std::string>> values_;
};

/// Lets a rank that has an exception in hand find out whether all the others have one too, since
/// only then may they still communicate.
class FailureVote {
public:
    /// Collective.
    explicit FailureVote(const Communicator& ranks) : ranks_(ranks.handle()) {}

    /// Waits a short time for the other ranks to ask too. Once false, it stays so.
    bool all_have_failed();

private:
    bool all_arrive() const;

    Communicator ranks_;
    bool is_in_step_ = true;
};

}  // namespace halogen::detail
