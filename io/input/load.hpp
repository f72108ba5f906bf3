#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include <halogen/fields/recorder.hpp>

namespace halogen {

struct LoadOptions {
    std::optional<Index> record{};    ///< Of a file with several times; -1 is the last.
    std::optional<Box> box{};         ///< The file's cells to take.
    std::string missing{};            ///< For cells that have no value: a number, or "nearest".
    int pad = 0;                      ///< Repeats their edges so many cells outwards.
    std::string length_unit{};        ///< The grid's, such as "m". Coordinates are converted to it.
    bool ignore_coordinates = false;  ///< Takes the file's cells wherever it says that they lie.
};

/// Collective. Fills a cell or medium field from `source`, which is "FILE" or "FILE:DATASET". Load
/// media before cells. A file with coordinates must lie where the simulator's grid does. Throws
/// InputError on all ranks; if a value was at fault, the field is partly written.
void load(detail::RunView simulator, std::string_view field, const std::string& source,
          const LoadOptions& options = {});

namespace detail {

/// As `load`, for a job whose files have already had their say in the grid, so the file's place is
/// not compared with it.
void load_field(RunView run, std::string_view field, const std::string& source,
                const LoadOptions& options);

/// Collective. The checksum of the values that `load_field` would write. A load at step 0 leaves it
/// in the run's note "loaded_FIELD", before the source.
std::uint64_t input_checksum(RunView run, std::string_view field, const std::string& source,
                             const LoadOptions& options);

}  // namespace detail
}  // namespace halogen
