#pragma once

// Makes a ModelType from a model, with the reference stepper's kernels but no back end's.

#include <tuple>

#include <halogen/simulators/model/model_type.hpp>
#include <halogen/simulators/model/unlisted_reads.hpp>
#include <halogen/simulators/model/watched_model.hpp>
#include <halogen/simulators/stepping/reference/kernels.hpp>

namespace halogen::detail {

template <class T, class Member>
FieldInfo describe_member(const T& object, Member member, std::string_view name) {
    using Shape = MemberShape<Member>;
    FieldInfo field;
    field.name = name;
    field.type = scalar_type_of<typename Shape::Scalar>();
    field.is_half = std::is_same_v<typename Shape::Scalar, Half>;
    field.components = Shape::components;
    field.is_array = Shape::is_array;
    field.member_offset =
        reinterpret_cast<const char*>(&(object.*member)) - reinterpret_cast<const char*>(&object);
    return field;
}

template <class T, auto... Members>
std::vector<FieldInfo> describe_members([[maybe_unused]] const T& object,
                                        Fields<Members...> /*list*/,
                                        [[maybe_unused]] const std::string_view* names) {
    return {describe_member(object, Members, *names++)...};
}

/// The members that T names in HALOGEN_FIELDS.
template <class T>
std::vector<FieldInfo> describe_fields() {
    const auto names = T::halogen_field_names();
    return describe_members(T{}, FieldsOf<T>{}, names.data());
}

template <class M, class T>
std::vector<FieldInfo> describe_staggered() {
    std::vector<FieldInfo> fields = describe_fields<T>();
    if constexpr (requires { requires is_offset_list<decltype(M::offsets)>; }) {
        const auto note = [&](const auto& offset) {
            const int index = index_of(offset.member, FieldsOf<T>{});
            if (index >= 0) fields[index].stagger = offset.cells;
        };
        std::apply([&](const auto&... offsets) { (note(offsets), ...); }, M::offsets);
    }
    return fields;
}

enum class Generated { initial, previous, medium };

template <class M, Generated What>
[[gnu::always_inline]] inline void fill_box(const M& self, const Spacetime& spacetime, double dt,
                                            const Box& box, const void* media, void* out) {
    // Random streams of their own, past any stage.
    [[maybe_unused]] constexpr int stream =
        What == Generated::medium ? medium_stage : initial_stage;
    const Geometry& grid = spacetime.geometry;
    InitialSite<M> site{};
    site.size = grid.size;
    site.dt = dt;
    Index i = 0;
    for (int z = box.low.z; z < box.high.z; ++z) {
        for (int y = box.low.y; y < box.high.y; ++y) {
            for (int x = box.low.x; x < box.high.x; ++x, ++i) {
                site.position = {x, y, z};
                const ModelPlace<M> place(Place(spacetime, site.position, 0));
                site.coordinates = place.coordinates();
                site.spacing = place.spacing();
                static_cast<SiteDraws&>(site) =
                    SiteDraws({spacetime.seed, 0, stream, index_in(grid.box(), site.position)});
                if (media != nullptr) site.medium = static_cast<const MediumOf<M>*>(media)[i];
                if constexpr (What == Generated::medium)
                    static_cast<MediumOf<M>*>(out)[i] = self.medium(site);
                else if constexpr (What == Generated::initial)
                    static_cast<typename M::Cell*>(out)[i] = self.initial(site);
                else
                    static_cast<typename M::Cell*>(out)[i] = self.initial_previous(site);
            }
        }
    }
}

template <class M, Generated What>
HALOGEN_SCALAR void generate(const void* model, const Spacetime& spacetime, const Box& box,
                             const void* media, void* out) {
    fill_box<M, What>(*static_cast<const M*>(model), spacetime, spacetime.clock.dt, box, media,
                      out);
}

template <class M>
[[gnu::flatten]] HALOGEN_SCALAR void generate_watched(const WatchedModel& watched,
                                                      const Spacetime& spacetime, const Box& box,
                                                      void* out) {
    const WatchedCopy<M> copy(watched);
    fill_box<M, Generated::medium>(copy.model(), spacetime, copy.dt(), box, nullptr, out);
}

template <class Op>
Derived describe_derived() {
    Derived derived;
    derived.checked = &reference::apply<Op>;
    derived.fields = describe_staggered<typename Op::Model, typename Op::Result>();
    derived.size = sizeof(typename Op::Result);
    return derived;
}

template <class M>
std::vector<MediumTerm> describe_medium_terms() {
    std::vector<MediumTerm> terms;
    for_each_index<0, medium_term_count<M>>([&](auto term) {
        Box reads = cell_box({});
        for_each_listed<M>([&](const DeclaredRead& one) {
            if (one.reader != term) return;
            const int other = term_with<M>(one.field);
            reads =
                bounding(reads, shift(other < 0 ? cell_box({}) : terms[other].reads, one.offset));
        });
        terms.push_back({describe_fields<TermAt<M, term>>(), reads});
    });
    return terms;
}

template <class M>
ModelType describe_model(const M& sample) {
    using T = Traits<M>;
    ModelType type;
    if constexpr (requires { std::string(M::name); })
        type.schema.model = M::name;
    else
        type.schema.model = readable_name(typeid(M));
    type.stencil = M::stencil;
    type.schema.dims = T::dims;
    for_each_index<0, T::stages>([&](auto stage) {
        type.stages.push_back(T::masks(stage));
        type.checked_stages.push_back(&reference::apply<Update<M, stage>>);
    });
    type.remembers = T::remembers;
    type.stretched = T::stretched;
    type.layers = LayerSet(T::layers);
    type.model_size = sizeof(M);
    type.cell_size = sizeof(typename T::Cell);
    type.medium_size = sizeof(MediumOf<M>);
    if constexpr (HasParameters<M>) {
        const auto names = M::halogen_parameter_names();
        type.parameters = describe_members(sample, M::halogen_parameters(), names.data());
        type.help.resize(names.size());
        [[maybe_unused]] const auto note = [&](const auto& one) {
            if (const int i = index_of(one.member, M::halogen_parameters()); i >= 0)
                type.help[i] = one.help;
        };
        if constexpr (HasHelp<M>)
            std::apply([&](const auto&... all) { (note(all), ...); }, M::help);
    }
    if constexpr (HasOutput<M>) type.output = describe_derived<ComputeOutput<M>>();
    if constexpr (HasActive<M>) type.active = describe_derived<ComputeActive<M>>();
    // The Python package finds such a function by itself, but then for speed alone.
    type.declares_active = HasActive<M> && !requires { M::halogen_has_found_active; };
    type.medium_terms = describe_medium_terms<M>();
    type.list_fields(describe_staggered<M, typename T::Cell>(),
                     describe_staggered<M, MediumOf<M>>(), T::scratch);

    type.copy = [](const void* model) -> std::shared_ptr<void> {
        return std::make_shared<M>(*static_cast<const M*>(model));
    };
    type.assign = [](void* to, const void* from) {  // A model may have const members.
        static_cast<M*>(to)->~M();
        new (to) M(*static_cast<const M*>(from));
    };
    type.tables = [](const void* model) {
        return tables_copied_by([&] { static_cast<void>(M(*static_cast<const M*>(model))); });
    };
    if constexpr (HasPrepare<M>)
        type.prepare = [](void* model, const GridInfo& grid) {
            static_cast<M*>(model)->prepare(grid);
        };
    if constexpr (HasMedium<M>) type.medium = &generate<M, Generated::medium>;
    if constexpr (HasMedium<M> && sizeof(M) <= WatchedModel::most_bytes)
        type.watched_medium = &generate_watched<M>;
    if constexpr (HasInitial<M>) type.initial = &generate<M, Generated::initial>;
    if constexpr (HasInitialPrevious<M>) type.initial_previous = &generate<M, Generated::previous>;

    std::vector<DeclaredRead> reads;
    for_each_read<M>([&](const DeclaredRead& one) { reads.push_back(one); });
    type.take_reads(
        reads, T::local,
        find_unlisted_read<M>(std::make_integer_sequence<int, T::stages + term_count<M>>{}));
    if constexpr (HasBoundary<M>) type.checked_ghost = &reference::ghost<M>;
    if constexpr (HasStableDt<M>) type.checked_limit = &reference::limit<M>;
    return type;
}

}  // namespace halogen::detail
