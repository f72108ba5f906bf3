#pragma once

// A tile's rings on a CPU, as plane_layout.hpp describes them.

#include <halogen/simulators/model/arguments.hpp>
#include <halogen/simulators/model/host_code.hpp>
#include <halogen/simulators/model/plane_layout.hpp>

namespace halogen::detail::cpu {

/// At least so many bytes for the calling thread, aligned for any vector, until its next call.
std::byte* plane_buffer(std::size_t bytes);

/// Whether a stage copies numbers into rings. With many reads, their addresses would otherwise take
/// more work than the copies do.
template <class M, int Stage>
inline constexpr bool copies_numbers = [] {
    if constexpr (DeclaresReads<M> && Traits<M>::dims == 3 && Traits<M>::radius > 1)
        return stage_plan<M, Stage>.reads_much();
    return false;
}();

/// Whether Op has rings.
template <class Op>
constexpr bool has_planes() {
    if constexpr (Op::is_update)
        return Op::trusts_list && !Op::in_layers &&
               (Op::stores_terms || copies_numbers<typename Op::Model, Op::stage>);
    return false;
}

/// Stands in for Planes where there are no rings.
struct NoPlanes {
    struct Row {
        template <class Base>
        HALOGEN_FN const Base& reader(const Base& base, int /*along*/) const {
            return base;  // NOLINT(bugprone-return-const-ref-from-parameter): used in one
                          // expression.
        }
    };
    HALOGEN_FN Row row(Coord /*first*/) const { return {}; }
};

template <class M, int Stage>
class Planes {
    using Plan = StagePlan<M, Stage>;
    /// From a term's cell, a read may go from one end of the stencil to the other.
    static constexpr int furthest = 2 * Traits<M>::radius;

public:
    static constexpr int most_width = 512;
    /// A row has room for a vector that begins at its last cell.
    static constexpr PlaneLayout<
        M, Stage, PlaneMemory{most_width + 64, 64, copies_numbers<M, Stage>, 0, endless, endless}>
        layout{};

    /// The rings around the cells along x from one on.
    struct Row {
        std::byte* slices[std::max(layout.count, 1)][2 * furthest + 1];
        int x;  ///< Of that cell, from the tile's first.

        template <int N>
        HALOGEN_FN auto* number(Coord offset, int along) const {
            constexpr int start = layout.start[N];
            return at<N, typename NumberAt<M, N>::Type>(start, offset, along);
        }
        template <class T, int Slot>
        HALOGEN_FN auto* term(Coord offset, int along) const {
            constexpr int start = layout.template start_of<T>(Slot);
            using Type = typename boost::mp11::mp_at_c<SlotsOf<T>, Slot>::Type;
            return at<Plan::source_of(term_number<M, T>), Type>(start, offset, along);
        }

        template <class Base>
        struct Reader : Base {
            static constexpr bool stores_terms = true;

            const Row& rings;
            int along;

            template <int N>
            HALOGEN_FN const auto* address(Coord offset) const {
                if constexpr (layout.ring_of[N] == layout.none)
                    return Base::template address<N>(offset);
                else
                    return rings.template number<N>(offset, along);
            }
            template <int N>
            HALOGEN_FN auto number(Coord offset) const {
                typename NumberAt<M, N>::Type value{};
                if constexpr (layout.ring_of[N] == layout.none)
                    value = Base::template number<N>(offset);
                else
                    copy_number(value, *address<N>(offset));
                return value;
            }
            HALOGEN_FN auto cell(Coord offset) const {
                return with_rings<0>(Base::cell(offset), offset);
            }
            HALOGEN_FN auto medium(Coord offset) const {
                return with_rings<slot_count<typename M::Cell>>(Base::medium(offset), offset);
            }

            /// A term that the stage does not list goes unused.
            template <class T>
            HALOGEN_FN T term(Coord offset) const {
                constexpr bool has_ring =
                    layout.ring_of[Plan::source_of(term_number<M, T>)] != layout.none;
                T values{};
                for_each_index<0, has_ring ? slot_count<T> : 0>([&](auto i) HALOGEN_INLINED_LAMBDA {
                    copy_number(boost::mp11::mp_at_c<SlotsOf<T>, i>::of(values),
                                *rings.template term<T, i>(offset, along));
                });
                return values;
            }

        private:
            template <int First, class Struct>
            HALOGEN_FN Struct with_rings(Struct values, [[maybe_unused]] Coord offset) const {
                for_each_index<First, First + slot_count<Struct>>(
                    [&](auto n) HALOGEN_INLINED_LAMBDA {
                        if constexpr (layout.ring_of[n] != layout.none)
                            copy_number(NumberAt<M, n>::of(values), *address<n>(offset));
                    });
                return values;
            }
        };

        template <class Base>
        HALOGEN_FN Reader<Base> reader(const Base& base, int along) const {
            return {base, *this, along};
        }

    private:
        template <int Source, class Type>
        HALOGEN_FN Type* at(int start, Coord offset, int along) const {
            constexpr int which = layout.ring_of[Source];
            constexpr PlaneRing ring = layout.rings[which];
            const Coord by = by_slices<M>(offset);
            std::byte* row = slices[which][furthest + by.z] + (start + by.y * ring.pitch);
            return reinterpret_cast<Type*>(row) + (Index{x} + along) + (by.x - ring.x.low);
        }
    };

    /// For a tile that is at most `most_width` wide.
    explicit Planes(const Box& tile) : corner_(by_slices<M>(tile.low)) {
        const int height = by_slices<M>(tile.size()).y;
        Index bytes = 0;
        for (int i = 0; i < layout.count; ++i) {
            const PlaneRing ring = layout.rings[i];
            starts_[i] = bytes;
            slot_bytes_[i] = Index{ring.pitch} * (height + ring.rows.size() - 1);
            bytes += slot_bytes_[i] * ring.slots;
        }
        buffer_ = plane_buffer(bytes);
    }

    HALOGEN_FN Row row(Coord first) const {
        const Coord at = by_slices<M>(first) - corner_;
        Row made;
        made.x = at.x;
        for_each_index<0, layout.count * (2 * furthest + 1)>([&](auto each) HALOGEN_INLINED_LAMBDA {
            constexpr int which = each / (2 * furthest + 1), i = each % (2 * furthest + 1);
            constexpr PlaneRing ring = layout.rings[which];
            const unsigned slice = at.z + i + furthest;  // It is not negative.
            made.slices[which][i] = buffer_ + starts_[which] +
                                    slice % ring.slots * slot_bytes_[which] +
                                    Index{at.y - ring.rows.low} * ring.pitch;
        });
        return made;
    }

private:
    Coord corner_;
    std::byte* buffer_;
    Index starts_[std::max(layout.count, 1)]{}, slot_bytes_[std::max(layout.count, 1)]{};
};

}  // namespace halogen::detail::cpu
