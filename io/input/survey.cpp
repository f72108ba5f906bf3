#include <cmath>

#include <halogen/core/error.hpp>
#include <halogen/io/input/arranged_array.hpp>
#include <halogen/io/input/survey.hpp>

namespace halogen::detail {
namespace {

void survey_values(StoredArray& array, Index bytes, SurveyedVariable& variable) {
    // HDF5 need not store what was never written.
    double numbers = 1;
    for (const Index length : variable.shape) numbers *= static_cast<double>(length);
    if (numbers > 1e9 + 1e4 * static_cast<double>(bytes))
        return variable.warnings.push_back(array.label +
                                           " claims far more numbers than its file holds");
    double low = HUGE_VAL, high = -HUGE_VAL;
    for_each_part(array, array.whole(), 1 << 20, -1, [&](const Region& part) {
        const InputCells cells = decoded(array.read(part), array.encoding, true);
        variable.missing += std::ranges::count(cells.is_missing, 1);
        const auto take = [&](const auto& values) {
            for (std::size_t i = 0; i < values.size(); ++i) {
                const auto value = static_cast<double>(values[i]);
                if (!std::isfinite(value) ||
                    (!cells.is_missing.empty() && cells.is_missing[i] != 0))
                    continue;
                low = std::min(low, value);
                high = std::max(high, value);
            }
        };
        std::visit(take, cells.values);
    });
    if (low > high) return;
    variable.min = low;
    variable.max = high;
}

void survey_grid(StoredArray& array, SurveyedVariable& variable) {
    FieldInfo field;
    int dims = 0;
    for (const InputAxis& axis : array.axes) {
        if (axis.role == 't') variable.records = axis.length;
        if (axis.role == 'c' || axis.name.starts_with("component_")) {
            field.is_array = true;
            field.components = static_cast<int>(axis.length);
        } else if (axis.role != 't' && axis.length > 1) {
            ++dims;
        }
    }
    if (dims < 1 || dims > 3) return;
    const ArrangedArray arranged(array, field, dims, false);
    for (int i = 0; i < dims; ++i) {
        const InputAxis& axis = arranged.axis(i);
        variable.size.push_back(axis.length);
        variable.units.push_back(axis.units);
        if (axis.is_uneven())
            variable.warnings.push_back(array.label + " has unevenly spaced coordinates '" +
                                        axis.name +
                                        "', which need a model that is stretched there");
        if (const auto spacing = axis.spacing(); spacing && !axis.is_uneven()) {
            variable.spacing.push_back(*spacing);
            variable.origin.push_back(axis.origin());
        }
    }
    if (std::ssize(variable.spacing) < dims) variable.spacing = variable.origin = {};
    if (variable.spacing.empty() && array.is_curvilinear)
        variable.warnings.push_back(array.label + " lies on a rotated or curvilinear grid");
}

void survey_variable(const InputFormat& format, const InputRequest& request,
                     SurveyedVariable& variable) {
    const std::unique_ptr<StoredArray> array = format.open(request);
    variable.type = array->type;
    variable.remark = array->remark;
    if (array->axes.empty()) return;
    variable.shape = array->whole().count;
    if (array->by_columns) std::ranges::reverse(variable.shape);
    for (const InputAxis& axis : array->axes) variable.dimensions.push_back(axis.name);
    if (std::ranges::count(variable.dimensions, "") > 0) variable.dimensions.clear();
    survey_values(*array, file_bytes(request.path), variable);
    try {
        survey_grid(*array, variable);
    } catch (const InputError& error) {
        variable.warnings.emplace_back(error.what());
    }
}

}  // namespace

InputSurvey survey_input(const std::string& source) {
    InputRequest request = input_request(source);
    const InputFormat& format = format_of(request);
    InputSurvey survey{request.path, format.name, {}};
    const bool lists = format.list != nullptr && request.dataset.empty();
    for (const std::string& name : lists ? format.list(request) : std::vector{request.dataset}) {
        SurveyedVariable& variable = survey.variables.emplace_back();
        variable.name = request.dataset = name;
        try {
            survey_variable(format, request, variable);
        } catch (const InputError& error) {
            if (!lists) throw;
            variable.warnings.emplace_back(error.what());
        }
    }
    return survey;
}

}  // namespace halogen::detail
