#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/simulators/state/guard.hpp>

namespace halogen::detail {

std::optional<std::string> Guard::find(FieldSet& fields, FieldRole role, Index step) const {
    const Schema& schema = fields.schema();
    for (const int field : schema.fields_with(role)) {
        const auto cell = fields.first_non_finite(field);
        if (!cell) continue;
        const std::string when = finite_at_ == step
                                     ? fmt::format("at step {}", step)
                                     : fmt::format("between steps {} and {}", finite_at_, step);
        return fmt::format("the field {} became NaN or infinite {}; the first such cell is {}",
                           schema.fields[field].name, when,
                           fields.stack().cell_text(*cell, schema.dims));
    }
    return std::nullopt;
}

void Guard::check(FieldSet& fields, Index step) {
    if (!enabled_ || known_finite_) return;
    has_looked_ = true;
    if (const auto fault = find(fields, FieldRole::cell, step)) throw Error(*fault);
    known_finite_ = true;
    finite_at_ = step;
    unchecked_steps_ = 0;
}

std::optional<std::string> Guard::explain(FieldSet& fields, Index step) const {
    if (auto fault = find(fields, FieldRole::cell, step)) return fault;
    if (function_.first != step) return find(fields, FieldRole::output, step);
    return fmt::format("a function that was reduced is NaN or infinite; the first such cell is {}",
                       fields.stack().cell_text(function_.second, fields.schema().dims));
}

}  // namespace halogen::detail
