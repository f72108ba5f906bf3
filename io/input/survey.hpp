#pragma once

// What an input file holds, for `halogen info`.

#include <halogen/io/input/formats/stored_array.hpp>

namespace halogen::detail {

struct SurveyedVariable {
    std::string name, type, remark;
    Lengths shape;
    std::vector<std::string> dimensions;  ///< Empty if they have no names.
    std::optional<double> min, max;       ///< Of the finite values.
    Index missing = 0;                    ///< NaNs included.
    /// As a grid would have it, x first. None where the file does not tell.
    Lengths size;
    std::vector<double> spacing, origin;
    std::vector<std::string> units;  ///< Of the coordinates. One that the file leaves out is empty.
    std::optional<Index> records;
    std::vector<std::string> warnings;
};

struct InputSurvey {
    std::string path, format;
    std::vector<SurveyedVariable> variables;
};

/// Reads all of "FILE", or just that of "FILE:DATASET". Throws InputError.
InputSurvey survey_input(const std::string& source);

}  // namespace halogen::detail
