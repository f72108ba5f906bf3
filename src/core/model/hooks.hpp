#pragma once

// The functions that a model may have, each with the signature that Halogen calls.

#include <halogen/core/model/expanded_reads.hpp>
#include <halogen/core/model/site.hpp>

namespace halogen::detail {

template <class M>
using SomeNeighbours = Neighbours<M, 0, SomeReader<M>>;
template <class M>
using InitialSite = Site<Traits<M>::dims, MediumOf<M>>;

template <class M>
concept UpdatesInStages = requires(const M& model, const SomeNeighbours<M>& n) {
    { model.update(n, std::integral_constant<int, 0>{}) } -> std::same_as<typename M::Cell>;
};
template <class M>
concept Updates = requires(const M& model, const SomeNeighbours<M>& n) {
    { model.update(n) } -> std::same_as<typename M::Cell>;
};
template <class M>
concept HasOutput = requires(const M& model, const SomeNeighbours<M>& n) {
    { model.output(n) } -> std::same_as<OutputOf<M>>;
};
template <class M>
concept CallsItOutput = requires(M& model, const SomeNeighbours<M>& n) { model.output(n); };
template <class M>
concept HasBoundary = requires(const M& model, const Ghost<M, SomeReader<M>>& ghost) {
    { model.boundary(ghost) } -> std::same_as<typename M::Cell>;
};
template <class M>
concept HasInitial = requires(const M& model, const InitialSite<M>& site) {
    { model.initial(site) } -> std::same_as<typename M::Cell>;
};
template <class M>
concept HasInitialPrevious = requires(const M& model, const InitialSite<M>& site) {
    { model.initial_previous(site) } -> std::same_as<typename M::Cell>;
};
template <class M>
concept HasMedium = requires(const M& model, const Site<Traits<M>::dims>& site) {
    { model.medium(site) } -> std::same_as<MediumOf<M>>;
};
template <class M, int Term>
concept DefinesTerm = requires(const M& model, const Neighbours<M, 0, SomeReader<M>, Term>& n) {
    { model.term(TermAt<M, Term>{}, n) } -> std::same_as<TermAt<M, Term>>;
};
template <class M>
concept HasPrepare = requires(M& model, const GridInfo& grid) { model.prepare(grid); };
template <class M>
concept HasParameters = requires { M::halogen_parameters(); };

}  // namespace halogen::detail
