#include <exception>

#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/solvers/member_solves.hpp>

namespace halogen::detail {

PoissonResult MemberSolves::for_each(RunView run, const PoissonTerms& terms,
                                     const std::function<PoissonResult(RunView)>& solve) {
    FieldSet& all = run.fields;
    if (!fields_ || !fields_->is_of(all)) fields_.emplace(all);
    all.begin_write(terms.u);
    for (const int field : all.schema().fields_with(FieldRole::cell)) all.begin_read(field);
    for (const Coefficient term : terms.given())
        if (term.field >= 0) all.begin_read(term.field);

    std::array most{0.0, 0.0};
    const MemberRange own = fields_->members().shared_with(run.chosen);
    // A group's ranks fail together, and talk only to each other. The other members are still
    // solved, so that what a failure leaves does not depend on the ranks.
    std::exception_ptr failure;
    all.communicator().agree([&] {
        for (int member = own.first; member < own.end; ++member) {
            const auto about = [&](const Error& error) {
                return fmt::format("in member {}, {}", member, error.what());
            };
            try {
                fields_->choose(member);
                const auto [iterations, residual] = solve({*fields_,
                                                           run.record.of_member(member),
                                                           run.history,
                                                           run.points,
                                                           run.state,
                                                           {}});
                most = {std::max<double>(most[0], iterations), std::max(most[1], residual)};
            } catch (const InputError& error) {
                if (!failure) failure = std::make_exception_ptr(InputError(about(error)));
            } catch (const Error& error) {
                if (!failure) failure = std::make_exception_ptr(Error(about(error)));
            }
        }
    });
    all.begin_write(terms.u);
    all.communicator().agree([&] {
        if (failure) std::rethrow_exception(failure);
    });
    all.communicator().reduce(std::span<double>(most), MPI_MAX);
    return {static_cast<int>(most[0]), most[1]};
}

}  // namespace halogen::detail
