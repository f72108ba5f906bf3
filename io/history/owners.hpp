#pragma once

// FOLDER/.halogen.owners says whose each kind of file is, which an image or a table cannot.

#include <map>
#include <string>

#include <halogen/io/folder/folder_lock.hpp>

namespace halogen::detail {

struct Owner {
    std::string run, job;
    friend bool operator==(const Owner&, const Owner&) = default;
};

/// By kind.
using Owners = std::map<std::string, Owner>;

/// None if there is no such file.
Owners read_owners(const FolderLock& lock);
void write_owners(const FolderLock& lock, const Owners& owners);

}  // namespace halogen::detail
