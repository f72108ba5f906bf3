#pragma once

// `n` and `out` in the functions `halogen_lanes`, which the Python package prints beside `update`
// and each term. They do for a vector of cells what those do for one.

#include <halogen/simulators/model/arguments.hpp>
#include <halogen/simulators/model/host_code.hpp>
#include <halogen/simulators/stepping/cpu/lanes/vectors.hpp>

namespace halogen::detail::lanes {

/// How a model's vectors hold each type.
template <class M>
struct Types {
    static constexpr int count = register_bytes / M::halogen_lane_bytes;
    using Truth = Signed<M::halogen_lane_bytes>;

    template <class T>
    using Held = std::conditional_t<std::is_same_v<T, bool>, Truth,
                                    std::conditional_t<std::is_same_v<T, Half>, float, T>>;
    template <class T>
    using Of = Vector<Held<T>, count>;

    template <class T>
    HALOGEN_FN static Held<T> held(T value) {
        if constexpr (std::is_same_v<T, bool>)
            return static_cast<Truth>(-static_cast<Truth>(value));
        else
            return value;
    }

    template <class T>
    HALOGEN_FN static Of<T> all(T value) {
        return lanes::all<Held<T>, count>(held(value));
    }
    template <class T, class Number>
    HALOGEN_FN static Of<T> each(Number number) {
        return lanes::each<Held<T>, count>([&](int lane) { return held<T>(number(lane)); });
    }

    template <class Mask>
    HALOGEN_FN static Of<bool> mask(Mask values) {
        return converted<Truth>(values);
    }
    /// 1 where it is true.
    template <class T>
    HALOGEN_FN static Of<T> ones(Of<bool> values) {
        return converted<T>(-values);
    }
    template <class T, class V>
    HALOGEN_FN static Of<T> cast(V values) {
        if constexpr (std::is_same_v<T, bool>)
            return mask(by_registers<Element<MaskOf<V>>>([](auto x) { return x != 0; }, values));
        else
            return converted<T>(values);
    }

    template <class T>
    HALOGEN_FN static Of<T> load(const T* from) {
        if constexpr (std::is_same_v<T, Half>)
            return each<float>([&](int lane) { return float{from[lane]}; });
        else if constexpr (std::is_same_v<T, bool>)
            return load_truths(reinterpret_cast<const std::uint8_t*>(from),
                               std::make_integer_sequence<int, register_bytes>{});
        else
            return lanes::load<T, count>(from);
    }

    template <class T>
    HALOGEN_FN static void store(T* to, Of<T> values) {
        if constexpr (std::is_same_v<T, Half>) {
#pragma GCC unroll 1
            for (int lane = 0; lane < count; ++lane) copy_number(to[lane], Half(values[lane]));
        } else if constexpr (std::is_same_v<T, bool>) {
            const auto bytes = converted<std::int8_t>(-values);
            std::memcpy(to, &bytes, count);
        } else {
            std::memcpy(to, &values, sizeof values);
        }
    }

    template <class T>
    __attribute__((noinline)) static void store_some(T* to, Of<T> values, int lanes) {
        T all[count];
        store(all, values);
        std::memcpy(to, all, lanes * sizeof(T));
    }

private:
    /// Where they fit two words, each fills half of a register, and one shuffle spreads each bool
    /// over its lane.
    template <int... Byte>
    HALOGEN_FN static Of<bool> load_truths(const std::uint8_t* from,
                                           std::integer_sequence<int, Byte...> /*all*/) {
        if constexpr (count <= 16) {
            const auto filled_with = [](const void* word) HALOGEN_INLINED_LAMBDA {
                const auto bits = lanes::load<std::uint64_t, 1>(word)[0];
                return __builtin_bit_cast(Vector<std::uint8_t, register_bytes>,
                                          lanes::all<std::uint64_t, register_bytes / 8>(bits));
            };
            auto bytes = filled_with(from);
            if constexpr (count > 8)
                bytes = __builtin_shufflevector(
                    bytes, filled_with(from + 8),
                    (Byte < register_bytes / 2 ? Byte : register_bytes + Byte)...);
            const auto spread = __builtin_shufflevector(
                bytes, bytes, (Byte / 8 * 8 + Byte / int{sizeof(Truth)} % 8)...);
            return __builtin_bit_cast(Of<bool>, spread) > 0;
        } else {
            return -converted<Truth>(lanes::load<std::uint8_t, count>(from));
        }
    }
};

template <class V, int Slot>
struct HeldSlot {
    V values{};
};

/// A vector for each slot of a struct.
template <class M, class Struct, class = std::make_integer_sequence<int, slot_count<Struct>>>
struct Results;

template <class M, class Struct, int Slot>
using HeldSlotOf = HeldSlot<
    typename Types<M>::template Of<typename boost::mp11::mp_at_c<SlotsOf<Struct>, Slot>::Type>,
    Slot>;

template <class M, class Struct, int... Slot>
struct Results<M, Struct, std::integer_sequence<int, Slot...>> : HeldSlotOf<M, Struct, Slot>... {
    template <int Which>
    HALOGEN_FN auto get() const {
        return static_cast<const HeldSlotOf<M, Struct, Which>&>(*this).values;
    }
    template <int Which, class V>
    HALOGEN_FN void put(V values) {
        static_cast<HeldSlotOf<M, Struct, Which>&>(*this).values = values;
    }
};

/// For the cells along x from the one that `reader` reads around. `Role` is as in Neighbours.
template <class M, int Stage, class Reader, int Role>
class Lanes : public Types<M> {
    static constexpr int dims = Traits<M>::dims;
    static constexpr FieldMask zero = Traits<M>::masks(Stage).hidden | Traits<M>::layered;

public:
    HALOGEN_FN Lanes(const M& model, const Spacetime& spacetime, Coord position, Index step,
                     const Reader& reader)
        : model_(model), spacetime_(spacetime), position_(position), step_(step), reader_(reader) {}

    /// For what has no vector form. It is not for reading cells.
    HALOGEN_FN Neighbours<M, Stage, Reader, Role> lane(int i) const {
        return {model_, Place(spacetime_, position_ + Coord{i}, step_), reader_};
    }

    template <int N, class... Offsets>
    HALOGEN_FN auto number(Offsets... offsets) const {
        [[maybe_unused]] const Coord offset = make_offset<dims>(offsets...);
        if constexpr (N < slot_count<typename M::Cell> && has_field(zero, NumberAt<M, N>::field))
            return Zero<N>{};
        else
            return Types<M>::load(reader_.template address<N>(offset));
    }

    template <int N>
    HALOGEN_FN auto previous() const {
        if constexpr (has_field(Traits<M>::scratch | Traits<M>::layered, NumberAt<M, N>::field))
            return Zero<N>{};
        else
            return Types<M>::load(
                reader_.in.previous.at(NumberAt<M, N>{}, reader_.in.layout, reader_.row({})));
    }

    /// From an AxisTable.
    template <class Table>
    HALOGEN_FN auto along(const Table& table) const {
        if constexpr (Table::axis == 0)
            return Types<M>::load(table.at(position_));
        else
            return Types<M>::all(*table.at(position_));
    }

    template <class Term, int Slot, class... Offsets>
    HALOGEN_FN auto term(Offsets... offsets) const {
        return Types<M>::load(
            reader_.rings.template term<Term, Slot>(make_offset<dims>(offsets...), reader_.along));
    }

private:
    template <int N>
    using Zero = typename Types<M>::template Of<typename NumberAt<M, N>::Type>;

    const M& model_;
    const Spacetime& spacetime_;
    Coord position_;
    Index step_;
    const Reader& reader_;
};

}  // namespace halogen::detail::lanes
