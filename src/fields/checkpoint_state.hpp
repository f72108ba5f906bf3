#pragma once

#include <memory>
#include <span>

#include <halogen/core/model/run_record.hpp>

namespace halogen::detail {

/// Something other than the fields that a checkpoint must hold, such as sources or running sums.
/// Calls are collective.
class Checkpointed {
public:
    virtual ~Checkpointed() = default;

    virtual void keep(NamedArrays& arrays) = 0;
    /// The run has gone back to a checkpoint that held these.
    virtual void resume(const NamedArrays& arrays) = 0;
};

/// All of a simulator's Checkpointed parts. After a restart it holds the checkpoint's arrays until
/// the next step, for the parts that the program has yet to add.
class CheckpointState {
public:
    /// It counts for as long as it lives.
    void add(const std::shared_ptr<Checkpointed>& part);
    /// Those that are alive, as they were added.
    std::vector<std::shared_ptr<Checkpointed>> parts() const;
    const NamedArrays& restored() const { return restored_; }
    void note_steps() { restored_.clear(); }

    // Collective.
    NamedArrays collect();
    void resume(NamedArrays arrays);

private:
    std::vector<std::weak_ptr<Checkpointed>> parts_;
    NamedArrays restored_;
};

template <class T>
TableBytes array_of(const std::vector<T>& values) {
    return TableBytes(std::as_bytes(std::span(values)));
}

/// Empty if there is none of that name.
template <class T>
std::vector<T> values_of(const NamedArrays& arrays, const std::string& name) {
    const auto found = arrays.find(name);
    if (found == arrays.end()) return {};
    const std::span values(reinterpret_cast<const T*>(found->second.data()),
                           found->second.size() / sizeof(T));
    return {values.begin(), values.end()};
}

/// 16 hexadecimal digits, the same on every machine, by which a part finds its own arrays.
std::string fingerprint(const std::vector<double>& numbers);

}  // namespace halogen::detail
