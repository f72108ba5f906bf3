#pragma once

// The page that `halogen view` writes. page/data.js describes the data that it is given.

#include <span>
#include <string>

namespace halogen::tool {

/// Without padding, which browsers do not need.
std::string base64(std::span<const std::byte> bytes);

/// What a page takes besides its data. Throws Error if this build cannot write pages.
std::size_t empty_page_bytes();

void write_page(const std::string& path, const std::string& json);

}  // namespace halogen::tool
