#pragma once

#include <halogen/fields/saved_fields.hpp>
#include <halogen/simulators/state/model_fields.hpp>
#include <halogen/simulators/stepping/step_choice.hpp>

namespace halogen::detail {

struct SavedRun {
    RunRecord record;
    ModelInstance model;
    std::shared_ptr<SavedMemory> memory;  ///< It also identifies the Saver that made this.
    std::shared_ptr<SavedFields> cells, media;
    Index bytes;
    StepCeiling ceiling{};  ///< Of a model that chooses its steps.
};

/// Saves one simulation's fields. States share their media until those are written. Calls are
/// collective.
class Saver {
public:
    explicit Saver(ModelFields& fields);

    std::shared_ptr<SavedRun> save(const RunRecord& record, const ModelInstance& model);
    bool has_made(const SavedRun* saved) const {
        return saved != nullptr && saved->memory == memory_;
    }
    const std::shared_ptr<SavedMemory>& memory() const { return memory_; }
    void put_back(const SavedRun& saved);

private:
    /// A copy of the present media, if one is held.
    std::shared_ptr<SavedFields> media() const {
        return fields_.media_version() == media_version_ ? media_.lock() : nullptr;
    }
    void note_media(const std::shared_ptr<SavedFields>& media);

    ModelFields& fields_;
    std::shared_ptr<SavedMemory> memory_;
    std::weak_ptr<SavedFields> media_;
    Index media_version_ = -1;
};

}  // namespace halogen::detail
