#pragma once

// Asks the compiler whether a model's `reads` and `Local` cover all that `update` uses.
//
// `n(offset)` returns a whole cell, so only the optimiser knows which of its numbers matter. Each
// stage is therefore compiled once more, into a function that is never called. There, every number
// that the model has not listed passes through an empty `asm` statement, which adds a record to a
// section of the program. The optimiser deletes the statement, and with it the record, if no result
// can depend on that number. So a stage without records is right for all values, cells and steps.
// A record may be a false alarm, as in a build without optimisation, and that costs only speed.
//
// HALOGEN_TRUST_READS turns the check off. It is for lists that are known to be complete: those
// that the Python package derives, and those of Halogen's own tests under the sanitizers.

#include <cstdint>
#include <optional>
#include <utility>

#include <halogen/simulators/model/host_code.hpp>
#include <halogen/simulators/model/model_type.hpp>
#include <halogen/simulators/model/operations.hpp>

namespace halogen::detail {

struct ReadRecord {
    int model;
    int stage;  ///< The terms count as further stages.
    int field;  ///< As in DeclaredRead. Each stage has one record with `no_field`.

    static constexpr int no_field = -1;
};

// The linker defines these around the section, in each executable and shared object.
// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" const ReadRecord __start_halogen_reads[] __attribute__((visibility("hidden")));
extern "C" const ReadRecord __stop_halogen_reads[] __attribute__((visibility("hidden")));
// NOLINTEND(bugprone-reserved-identifier)

// The flag R keeps the section from a linker that collects garbage.
#define HALOGEN_DETAIL_RECORD \
    ".pushsection halogen_reads, \"aR\"\n.balign 4\n.long %c1, %c2, %c3\n.popsection"

/// A hash of the model's name. Two models that share one also share their alarms.
template <class M>
constexpr int hash_of_name() {
    unsigned hash = 0;
    for (const char c : __PRETTY_FUNCTION__) hash = 131 * hash + static_cast<unsigned char>(c);
    return static_cast<int>(hash & 0x7FFFFFFF);
}
template <class M>
inline constexpr int model_hash = hash_of_name<M>();

/// The offsets at which `reads` and `Local` say that a stage reads a number. A term may read as far
/// as from one end of the stencil to the other.
template <class M, int Stage, int Field, int Component>
inline constexpr auto offsets_listed = [] {
    using T = Traits<M>;
    std::conditional_t<term_count<M> == 0, OffsetSet<M>,
                       OffsetsWithin<T::dims, 2 * T::radius, true>>
        set;
    constexpr int reader = Stage < T::stages ? by_update : Stage - T::stages;
    const bool is_local = Field < field_count<typename M::Cell> && has_field(T::local, Field);
    const auto visit = [&](const DeclaredRead& one) {
        if (one.reader == reader && one.covers(Stage, Field, Component) &&
            (!is_local || one.offset == Coord{}) && set.could_hold(one.offset))
            set.add(one.offset);
    };
    for_each_listed<M>(visit);
    if constexpr (!DeclaresReads<M>)
        for_each_offset(M::stencil, [&](Coord at) { visit({Stage, Field, Component, 0, at}); });
    return set;
}();

template <class M, int Stage>
struct RecordingReader {
    using Cell = typename M::Cell;
    static constexpr bool has_layers = true, stores_terms = true;

    const Cell *cells, *earlier;
    const MediumOf<M>* media;
    const void* terms;
    Index row, slice;

    HALOGEN_FN Cell cell(Coord offset) const { return load<0>(cells, offset); }
    HALOGEN_FN MediumOf<M> medium(Coord offset) const {
        return load<field_count<Cell>>(media, offset);
    }
    HALOGEN_FN Cell previous() const { return *earlier; }
    template <class T>
    HALOGEN_FN T term(Coord offset) const {
        constexpr int first = index_of(first_member(FieldsOf<T>{}), ReadableFields<M>{});
        return load<first>(static_cast<const T*>(terms), offset);
    }

private:
    template <auto First, auto... Rest>
    static constexpr auto first_member(Fields<First, Rest...> /*list*/) {
        return First;
    }

    template <int FirstField, class T>
    HALOGEN_FN T load(const T* centre, Coord offset) const {
        return load_slots<FirstField>(centre + (offset.x + row * offset.y + slice * offset.z),
                                      offset, SlotsOf<T>{});
    }

    template <int FirstField, class T, class... Slots>
    HALOGEN_FN static T load_slots([[maybe_unused]] const T* from, [[maybe_unused]] Coord offset,
                                   boost::mp11::mp_list<Slots...> /*slots*/) {
        T values{};
        (copy_number(
             Slots::of(values),
             Slots::of(*recorded<FirstField + Slots::field, Slots::component>(from, offset))),
         ...);
        return values;
    }

    /// `from` itself, but by way of a record unless the stage lists that number at that offset.
    template <int Field, int Component, class T>
    HALOGEN_FN static const T* recorded(const T* from, [[maybe_unused]] Coord offset) {
#ifndef __CUDA_ARCH__
        constexpr auto listed = offsets_listed<M, Stage, Field, Component>;
        if constexpr (!listed.is_whole_stencil())
            if ((term_count<M> > 0 && !listed.could_hold(offset)) || !listed.contains(offset))
                asm(HALOGEN_DETAIL_RECORD
                    : "+r"(from)
                    : "i"(model_hash<M>), "i"(Stage), "i"(Field));
#endif
        return from;
    }
};

template <class M, int Stage>
HALOGEN_FLATTEN void record_reads(const M& model, const Place& place,
                                  const RecordingReader<M, Stage>& reader, void* result) {
    asm volatile(HALOGEN_DETAIL_RECORD
                 : "+r"(result)
                 : "i"(model_hash<M>), "i"(Stage), "i"(ReadRecord::no_field));
    if constexpr (constexpr int stages = Traits<M>::stages; Stage < stages) {
        using Op = Update<M, Stage>;
        copy_fields(Op::written & Op::stored, *static_cast<typename M::Cell*>(result),
                    Op::apply(model, {}, place, reader));
    } else {
        using Op = ComputeTerm<M, Stage - stages, stages - 1>;  // It sees the most scratch.
        *static_cast<typename Op::Result*>(result) = Op::apply(model, {}, place, reader);
    }
}

#undef HALOGEN_DETAIL_RECORD

/// The first read that the model may make although it has not listed it. `Stage` has the terms too.
template <class M, int... Stage>
std::optional<UnlistedRead> find_unlisted_read(std::integer_sequence<int, Stage...> /*stages*/) {
    if constexpr (!trusts_reads && (DeclaresReads<M> || Traits<M>::local != 0)) {
        // This use makes the compiler emit the functions.
        const volatile std::uintptr_t used =
            (reinterpret_cast<std::uintptr_t>(&record_reads<M, Stage>) ^ ...);
        static_cast<void>(used);
        bool compiled[sizeof...(Stage)]{};
        constexpr auto names = Readable<M>::halogen_field_names();
        for (const ReadRecord* one = __start_halogen_reads; one != __stop_halogen_reads; ++one) {
            if (one->model != model_hash<M> || one->stage >= std::ssize(compiled)) continue;
            if (one->field == ReadRecord::no_field)
                compiled[one->stage] = true;
            else if (one->field < std::ssize(names))
                return UnlistedRead{one->stage, names[one->field]};
        }
        // Without a stage's records, nothing is known about it.
        for (int stage = 0; stage < std::ssize(compiled); ++stage)
            if (!compiled[stage]) return UnlistedRead{stage, names[0]};
    }
    return std::nullopt;
}

}  // namespace halogen::detail
