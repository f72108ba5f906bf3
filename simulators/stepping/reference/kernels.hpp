#pragma once

#include <halogen/simulators/model/arguments.hpp>
#include <halogen/simulators/model/host_code.hpp>

namespace halogen::detail::reference {

// A model's functions are compiled for the device too, though never run there with this reader.
#ifdef __CUDA_ARCH__
#define HALOGEN_DETAIL_ON_HOST(...)
#else
#define HALOGEN_DETAIL_ON_HOST(...) __VA_ARGS__
#endif

template <class T, class M, class N>
HALOGEN_SCALAR T compute_term(const M& model, const N& n) {
    return call_term<T>(model, n);
}

template <class M>
struct Reader {
    static constexpr bool has_layers = true, calls_terms = true;

    const CheckedReads& reads;

    HALOGEN_FN typename M::Cell cell([[maybe_unused]] Coord offset) const {
        typename M::Cell result{};
        HALOGEN_DETAIL_ON_HOST(reads.cell(offset, &result);)
        return result;
    }
    HALOGEN_FN MediumOf<M> medium([[maybe_unused]] Coord offset) const {
        MediumOf<M> result{};
        HALOGEN_DETAIL_ON_HOST(reads.medium(offset, &result);)
        return result;
    }
    HALOGEN_FN typename M::Cell previous() const {
        typename M::Cell result{};
        HALOGEN_DETAIL_ON_HOST(reads.previous(&result);)
        return result;
    }
    template <class T, class N>
    HALOGEN_FN static T call([[maybe_unused]] const M& model, [[maybe_unused]] const N& n) {
        T result{};
        HALOGEN_DETAIL_ON_HOST(result = compute_term<T>(model, n);)
        return result;
    }
    HALOGEN_FN void note_draw([[maybe_unused]] int kind) const {
        HALOGEN_DETAIL_ON_HOST(reads.note_draw(kind);)
    }
    HALOGEN_FN void note_own([[maybe_unused]] Coord offset) const {
        HALOGEN_DETAIL_ON_HOST(reads.note_own(offset);)
    }
    HALOGEN_FN void note_inside([[maybe_unused]] int k) const {
        HALOGEN_DETAIL_ON_HOST(reads.note_inside(k);)
    }
};

#undef HALOGEN_DETAIL_ON_HOST

template <class Op>
HALOGEN_SCALAR void apply(const void* model, const void* function, const Place& place,
                          const CheckedReads& reads, void* result) {
    using M = typename Op::Model;
    const BytesOf<typename Op::Function> image(function);
    const auto value =
        Op::apply(*static_cast<const M*>(model), image.get(), place, Reader<M>{reads});
    std::memcpy(result, &value, sizeof value);
}

template <class M>
HALOGEN_SCALAR void limit(const void* model, const void* /*function*/, const Place& place,
                          const CheckedReads& reads, void* result) {
    const Reader<M> reader{reads};
    const double dt = static_cast<const M*>(model)->stable_dt(
        Alone<M, Reader<M>>(place, reader.cell({}), reader));
    std::memcpy(result, &dt, sizeof dt);
}

template <class M>
HALOGEN_SCALAR void ghost(const void* model, const Place& place, const CheckedReads& reads,
                          Face face, int stage, void* result) {
    const Reader<M> reader{reads};
    const auto value = static_cast<const M*>(model)->boundary(
        Ghost<M, Reader<M>>(place, reader, face, stage, Traits<M>::masks(stage).hidden));
    std::memcpy(result, &value, sizeof value);
}

}  // namespace halogen::detail::reference
