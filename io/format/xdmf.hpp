#pragma once

// ParaView's reader of HDF5 knows only uniform grids. An XDMF file tells it where the coordinates
// and the fields of other snapshots lie.

#include <string>

#include <halogen/io/format/file_header.hpp>

namespace halogen::detail {

inline constexpr std::string_view xdmf_opening =
    "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<Xdmf Version=\"2.0\"><Domain>\n"
    "<Grid Name=\"run\" GridType=\"Collection\" CollectionType=\"Temporal\">\n";
inline constexpr std::string_view xdmf_closing = "</Grid>\n</Domain></Xdmf>\n";

/// For a snapshot without members, in the same folder. It leaves out complex fields.
std::string xdmf_entry(const FileHeader& snapshot);

}  // namespace halogen::detail
