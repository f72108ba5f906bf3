#pragma once

#include <halogen/fields/field_set.hpp>
#include <halogen/io/format/stored_file.hpp>
#include <halogen/io/restart/found_checkpoint.hpp>

namespace halogen::detail {

/// Throws InputError unless they have one size, and as many members.
void require_same_grid(const FieldSet& set, const FoundCheckpoint& found);

/// Reads a checkpoint's cell, previous and medium fields. Its calls are collective.
class CheckpointReader {
public:
    /// Changes no field. Throws InputError if the checkpoint's size or fields are not the set's.
    CheckpointReader(FieldSet& set, const FoundCheckpoint& found);

    /// In the schema's order. Throws InputError if what it read does not match the checksums.
    void fill_fields() const;

private:
    FieldSet& set_;
    const FoundCheckpoint& found_;
    std::vector<int> fields_;
    std::vector<int> places_;  ///< Of each of those in the file.
    std::optional<StoredFile> file_;
};

}  // namespace halogen::detail
