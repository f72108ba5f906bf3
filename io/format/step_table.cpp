#include <charconv>
#include <fstream>

#include <halogen/io/format/step_table.hpp>

namespace halogen::detail {

std::optional<TableStart> table_up_to(const std::filesystem::path& path, Index last) {
    std::ifstream file(path, std::ios::binary);
    std::string line;
    const auto next_line = [&] { return std::getline(file, line) && !file.eof(); };
    if (!next_line()) return std::nullopt;
    TableStart start{line.substr(0, line.size() - (line.ends_with('\r') ? 1 : 0)),
                     std::ssize(line) + 1};
    for (; next_line(); start.bytes += std::ssize(line) + 1) {
        Index step = -1;
        const char* end = std::from_chars(line.data(), line.data() + line.size(), step).ptr;
        if (*end != ',' || step < 0 || step > last) break;
        if (start.first_step < 0) start.first_step = step;
        start.last_step = step;
    }
    return start;
}

}  // namespace halogen::detail
