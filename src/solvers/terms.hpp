#pragma once

// Reads and checks what a solve was given. Each function throws InputError for what is wrong there.

#include <halogen/solvers/ops/setup.hpp>
#include <halogen/solvers/poisson.hpp>

namespace halogen::detail {

void check_terms(const FieldSet& fields, const PoissonTerms& terms);

/// Without the arrays of its coefficients.
Equation equation_for(const RunRecord& run, const Boundaries& faces, const PoissonTerms& terms,
                      const FieldInfo& u);

/// Collective. Throws Error for a field.
void refuse_non_finite(FieldSet& fields, Coefficient term, const char* letter);

struct CoefficientRange {
    double least = 0, most = 0;
};

/// Collective. Throws for a coefficient that is negative or no number.
CoefficientRange range_of(FieldSet& fields, Coefficient term, const char* letter);

}  // namespace halogen::detail
