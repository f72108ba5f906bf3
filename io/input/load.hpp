#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include <halogen/fields/recorder.hpp>

namespace halogen {

struct LoadOptions {
    std::optional<Index> record{};  ///< Of a file with several times; -1 is the last.
    std::optional<Box> box{};       ///< The file's cells to take.
    std::string missing{};          ///< For cells that have no value: a number, or "nearest".
    int pad = 0;                    ///< Repeats their edges so many cells outwards.
};

/// Collective. Fills a cell or medium field from `source`, which is "FILE" or "FILE:DATASET". Load
/// media before cells. Throws InputError on all ranks; if a value was at fault, the field is partly
/// written.
void load(detail::RunView simulator, std::string_view field, const std::string& source,
          const LoadOptions& options = {});

namespace detail {

using Warn = std::function<void(const std::string&)>;

/// As `load`, with a voice for its warnings. All ranks have the same.
void load_field(RunView run, std::string_view field, const std::string& source,
                const LoadOptions& options, const Warn& warn);

/// Collective. The size of the grid that `load` needs, unless any will do. Throws InputError.
std::optional<Coord> input_size(const Communicator& communicator, const Schema& schema,
                                std::string_view field, const std::string& source,
                                const LoadOptions& options = {});

}  // namespace detail
}  // namespace halogen
