#pragma once

#include <halogen/io/history/earlier_files.hpp>
#include <halogen/io/history/owners.hpp>

namespace halogen::detail {

/// For an author that continues a branch which had been abandoned: gives the plain names the output
/// of its past that lies in the subfolders, and enters those kinds in `owners`. Other owners' kinds
/// stay as they are. Returns whether there was any.
bool revive(const FolderLock& lock, EarlierFiles& earlier, const Author& author, Owners& owners);

}  // namespace halogen::detail
