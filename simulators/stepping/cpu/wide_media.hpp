#pragma once

// g++ takes as many cells at once as fit a vector of the narrowest number in a loop. One byte
// beside many floats would so make it run out of registers. So a run's narrow media are first
// copied into words, of which the loop reads the highest bits.

#include <halogen/simulators/model/arguments.hpp>
#include <halogen/simulators/model/host_code.hpp>
#include <halogen/simulators/model/stage_plan.hpp>

namespace halogen::detail::cpu {

template <class M, int N>
inline constexpr bool is_narrow_medium =
    N >= slot_count<typename M::Cell> && sizeof(typename NumberAt<M, N>::Type) < 4 &&
    !std::is_same_v<typename NumberAt<M, N>::Type, Half>;

template <class Op>
constexpr bool widens_media() {
    using M = typename Op::Model;
    constexpr int many = 6, cell_numbers = slot_count<typename M::Cell>;
    bool has_narrow_cells = false, has_narrow_media = false;
    for_each_index<0, cell_numbers + slot_count<StoredMedium<M>>>([&](auto n) {
        has_narrow_cells |= n < cell_numbers && sizeof(typename NumberAt<M, n>::Type) < 4;
        has_narrow_media |= is_narrow_medium<M, n>;
    });
    return Op::is_update && !Op::in_layers && cell_numbers >= many && has_narrow_media &&
           !has_narrow_cells;
}

/// Stands in for WideMedia where nothing is widened.
struct NoWideMedia {
    HALOGEN_FN void fill(const auto& /*arrays*/, int /*count*/) {}
    template <class Base>
    HALOGEN_FN const Base& reader(const Base& base, int /*along*/) const {
        return base;  // NOLINT(bugprone-return-const-ref-from-parameter): used in one expression.
    }
};

/// The most cells of a run that has WideMedia.
inline constexpr int wide_run = 256;

/// It has the nearest neighbours. Reads of any others go to the arrays.
template <class M, int Stage>
class WideMedia {
    static constexpr int first = slot_count<typename M::Cell>,
                         end = first + slot_count<StoredMedium<M>>;
    static constexpr Box near =
        grow(cell_box({}), on_axes(Traits<M>::dims, std::min(Traits<M>::radius, 1)));
    static constexpr Box rows = with_range(near, 0, 0, 1);

    template <int N>
    static constexpr int place = [] {
        int before = 0;
        for_each_index<first, N>([&](auto n) { before += is_narrow_medium<M, n> ? 1 : 0; });
        return before;
    }();

    /// Whether a number is widened at that offset.
    template <int N>
    HALOGEN_FN static constexpr bool holds(Coord offset) {
        constexpr Ranges read = stage_plan<M, Stage>.of[N].all;
        constexpr Box nearest = near;
        const Coord at = by_slices<M>(offset);
        const bool is_listed = at.y >= read.rows.low && at.y <= read.rows.high &&
                               at.z >= read.slices.low && at.z <= read.slices.high;
        return is_narrow_medium<M, N> && nearest.contains(offset) &&
               (is_listed || !DeclaresReads<M>);
    }

    template <class T>
    using Bits = std::conditional_t<sizeof(T) == 1, std::uint8_t, std::uint16_t>;

public:
    /// For so many cells, from the one that `arrays` reads around.
    HALOGEN_FN void fill(const ArrayReader<M>& arrays, int count) {
        for_each_index<0, (end - first) * rows.count()>([&](auto each) HALOGEN_INLINED_LAMBDA {
            constexpr int n = first + each / rows.count(), row = each % rows.count();
            constexpr Coord offset = position_in(rows, row);
            if constexpr (holds<n>(offset)) {
                using Narrow = Bits<typename NumberAt<M, n>::Type>;
                const auto* from = arrays.template address<n>(offset + Coord{near.low.x});
                const int length = count + near.size().x - 1;
                HALOGEN_INDEPENDENT
                for (int i = 0; i < length; ++i) {
                    Narrow bits;
                    std::memcpy(&bits, from + i, sizeof bits);
                    words_[place<n>][row][i] = std::uint32_t{bits} << (32 - 8 * sizeof bits);
                }
            }
        });
    }

    template <class Base>
    struct Reader : Base {
        const WideMedia& wide;
        int along;

        template <int N>
        HALOGEN_FN auto number(Coord offset) const {
            auto value = Base::template number<N>(offset);
            wide.template take<N>(value, offset, along);
            return value;
        }
        HALOGEN_FN auto medium(Coord offset) const {
            auto values = Base::medium(offset);
            for_each_index<first, end>([&](auto n) HALOGEN_INLINED_LAMBDA {
                wide.template take<n>(NumberAt<M, n>::of(values), offset, along);
            });
            return values;
        }
    };

    template <class Base>
    HALOGEN_FN Reader<Base> reader(const Base& base, int along) const {
        return {base, *this, along};
    }

private:
    template <int N, class T>
    HALOGEN_FN void take([[maybe_unused]] T& value, [[maybe_unused]] Coord offset,
                         [[maybe_unused]] int along) const {
        if constexpr (is_narrow_medium<M, N>) {
            constexpr Box all_rows = rows;
            if (!holds<N>(offset)) return;
            const std::uint32_t word = words_[place<N>][index_in(all_rows, {0, offset.y, offset.z})]
                                             [along + offset.x - near.low.x];
            if constexpr (std::is_same_v<T, bool>)
                value = word != 0;
            else
                value = static_cast<T>(static_cast<Bits<T>>(word >> (32 - 8 * sizeof(T))));
        }
    }

    std::uint32_t words_[place<end>][rows.count()][wide_run + 16];
};

template <class Op>
using WideMediaFor = WideMedia<typename Op::Model, Op::stage>;
template <class Op>
using WideMediaOf = boost::mp11::mp_eval_if_c<!widens_media<Op>(), NoWideMedia, WideMediaFor, Op>;

}  // namespace halogen::detail::cpu
