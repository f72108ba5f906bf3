#pragma once

#include <halogen/simulators/model/model_type.hpp>
#include <halogen/simulators/stepping/cuda/launchers.cuh>
#include <halogen/simulators/stepping/cuda/stage/ways.cuh>

namespace halogen::detail::cuda {

template <class M, int Which, InstanceKind Kind>
void add_instance(FusedKernel& kernel) {
    using Beyond = FusedLauncher<FusedShape<M, Which, false>, Kind>;
    FusedInstance& instance = kernel.instances[static_cast<int>(Kind)];
    instance = {&Beyond::prepare, &Beyond::run};
    if constexpr (Traits<M>::layered != 0) {
        using Near = FusedLauncher<FusedShape<M, Which, true>, Kind>;
        instance.prepare = [] { return Beyond::prepare() && Near::prepare(); };
        instance.run_in_layers = &Near::run;
        kernel.width_in_layers = FusedShape<M, Which, true>::tile.width;
    }
}

/// The kernel of one of a model's tilings. A general instance takes longest to compile, and so has
/// a part nearly to itself.
template <class M, int Which, class Part>
void add_tiled(FusedKernel& kernel) {
    using S = FusedShape<M, Which, false>;
    kernel.steps = S::steps;
    kernel.tile = {S::tile.width, S::travel == 2 ? S::tile.height : 0, 0};
    kernel.is_heavy = !S::is_light;
    kernel.takes_rules = S::is_light && takes_rules<M>;
    if constexpr (S::joins_members)
        kernel.joins_members = [](const Launch& launch) { return TileRow<S>(launch).joined > 1; };
    if constexpr (Part::has(1)) add_instance<M, Which, InstanceKind::plain>(kernel);
    if constexpr (Part::has(2 + Which) && S::takes_marks)
        add_instance<M, Which, InstanceKind::general>(kernel);
    if constexpr (Part::has(0) && S::takes_marks && S::is_light && takes_rules<M>)
        add_instance<M, Which, InstanceKind::ruled>(kernel);
}

/// The kernel for small grids. Its general instance also serves for rules alone.
template <class M, class Part>
void add_patched(FusedKernel& kernel) {
    kernel.steps = PatchShape<M>::steps;
    kernel.for_small_grids = true;
    kernel.takes_rules = takes_rules<M>;
    if constexpr (Part::has(0)) {
        kernel.instances[static_cast<int>(InstanceKind::plain)] = {
            &PatchLauncher<M, false>::prepare, &PatchLauncher<M, false>::run};
        kernel.instances[static_cast<int>(InstanceKind::general)] = {
            &PatchLauncher<M, true>::prepare, &PatchLauncher<M, true>::run};
    }
}

template <class M, class Part>
void add_fused([[maybe_unused]] std::vector<FusedKernel>& kernels) {
    if constexpr (!HasStableDt<M> && declared_max_fused_steps<M>() > 0) {
        constexpr auto tilings = Tilings<M, false>::list;
        constexpr int tiled = tilings[0].steps == 0 ? 0 : tilings[1].steps == 0 ? 1 : 2;
        kernels.resize(tiled + (PatchShape<M>::suits ? 1 : 0));
        if constexpr (tiled > 0) add_tiled<M, 0, Part>(kernels[0]);
        if constexpr (tiled > 1) add_tiled<M, 1, Part>(kernels[1]);
        if constexpr (PatchShape<M>::suits) add_patched<M, Part>(kernels.back());
    }
}

template <class M>
const char* why_not_fused() {
    if (declared_max_fused_steps<M>() < (Traits<M>::stages > 1 ? 1 : 2))
        return "the model's max_fused_steps forbids it, which Halogen itself sets for a Python "
               "model that arithmetic bounds";
    if (!DeclaresReads<M> && slot_count<typename M::Cell> > 2)
        return "the model declares no 'reads', and its whole cells do not fit the GPU's registers";
    return "the model reads too many numbers, or too far, for the GPU's registers";
}

template <class M, class Part = WholeModel>
void add_kernels(ModelType& type) {
    Kernels& all = type.cuda;
    add_ways<M, Part>(all.ways);
    if constexpr (Traits<M>::layered != 0)
        set_stages<M, Part>(all.stages_in_layers,
                            [](auto stage) { return &sweep<InLayers<Update<M, stage>>>; });
    add_fused<M, Part>(all.fused);
    all.why_not_fused = why_not_fused<M>();
    if constexpr (Part::has(0))
        for_each_index<0, medium_term_count<M>>(
            [&](auto term) { all.medium_terms.push_back(&sweep<ComputeTerm<M, term>>); });
    if constexpr (!trusts_reads && (DeclaresReads<M> || Traits<M>::local != 0)) {
        if (!type.follows_reads()) {
            std::vector<Kernel> plain;
            set_stages<M, WholeModel>(plain, [](auto stage) {
                using Op = Update<M, stage>;
                return &sweep<std::conditional_t<term_count<M> == 0, Op, ByDefinition<Op>>>;
            });
            all = {{{plain}}, term_count<M> > 0 ? plain : all.stages_in_layers};
            all.why_not_fused = "the model may make a read that its reads or Local leave out";
        }
    }
    if constexpr (Part::has(1)) {
        if constexpr (HasBoundary<M>) all.ghosts = &ghosts<M>;
        if constexpr (HasStableDt<M>) all.limits = &limits<M>;
        if constexpr (HasOutput<M>) type.output.cuda = &sweep<ComputeOutput<M>>;
        if constexpr (HasActive<M>) type.active.cuda = &sweep<ComputeActive<M>>;
    }
}

}  // namespace halogen::detail::cuda
