#pragma once

// How a kernel finds a cell in the strips of a model's Layers.

#include <bit>

#include <halogen/core/model/reads.hpp>
#include <halogen/simulators/model/kernel.hpp>

namespace halogen::detail {

template <class M>
class Strips {
    using Cell = typename M::Cell;
    using T = Traits<M>;

    /// How many strips the layers before that one have.
    static constexpr int before(std::size_t layer) {
        int count = 0;
        for (std::size_t i = 0; i < layer; ++i) count += std::popcount(T::layers[i].faces);
        return count;
    }
    static constexpr int count = before(T::layers.size());
    static constexpr int most_fields = [] {
        int most = 1;
        for (const LayerRule& rule : T::layers) most = std::max(most, std::popcount(rule.fields));
        return most;
    }();

    struct Strip {
        StripShape shape;
        FieldBuffers fields[most_fields];
    };

public:
    /// A Pass lists the strips' fields last, in the order of LayerSet::strips.
    explicit Strips(const Pass& pass) {
        const FieldBuffers* buffers =
            pass.fields.data() + (pass.fields.size() - pass.strips.size());
        const StripShape* shape = pass.strips.data();
        Strip* strip = strips_;
        for (const LayerRule& rule : T::layers) {
            const int fields = std::popcount(rule.fields);
            for (int face = 0; face < std::popcount(rule.faces); ++face, ++strip) {
                strip->shape = *shape;
                std::copy_n(buffers, fields, strip->fields);
                shape += fields;
                buffers += fields;
            }
        }
    }

    /// Where a cell lies in the strips of a layer.
    template <int Layer>
    struct Place {
        const Strip& strip;
        Index index;
        bool exists;  ///< Whether a strip on this rank has the cell.

        /// The address of a number. If the cell does not exist, the device must not call this, and
        /// the host gets `otherwise`. It has no branch, which would keep g++ from vectorising.
        template <auto Role, class Slot>
        HALOGEN_FN typename Slot::Type* at(Slot /*slot*/,
                                           [[maybe_unused]] const void* otherwise = nullptr) const {
            using Number = typename Slot::Type;
            constexpr int field =
                std::popcount(T::layers[Layer].fields & ((FieldMask{1} << Slot::field) - 1));
            const Index place = Slot::component * strip.shape.layout.plane + index;
#ifdef __CUDA_ARCH__
            return static_cast<Number*>(strip.fields[field].*Role) + place;
#else
            const auto address = [](const void* pointer) {
                return reinterpret_cast<std::uintptr_t>(pointer);
            };
            const auto found = address(strip.fields[field].*Role) + place * sizeof(Number);
            // NOLINTNEXTLINE(performance-no-int-to-ptr)
            return reinterpret_cast<Number*>(address(otherwise) +
                                             exists * (found - address(otherwise)));
#endif
        }
    };

    template <int Layer>
    HALOGEN_FN Place<Layer> find(Coord p) const {
        constexpr int first = before(Layer), end = before(Layer + 1);
        int which = first;
        bool exists = false;
        HALOGEN_UNROLL
        for (int i = first; i < end; ++i) {
            const Box& cells = strips_[i].shape.cells;
            const bool here = (p.x >= cells.low.x) & (p.x < cells.high.x) & (p.y >= cells.low.y) &
                              (p.y < cells.high.y) & (p.z >= cells.low.z) & (p.z < cells.high.z);
            which = here ? i : which;
            exists |= here;
        }
        return {strips_[which], member_index(strips_[which].shape.layout, p), exists};
    }

    /// Calls `visit(slot, address)` for the numbers of those fields at a cell. Where no strip has
    /// it, the host gets the address `otherwise`, and the device no call.
    template <auto Role, FieldMask Wanted, class Visit>
    HALOGEN_FN void for_each_number(Coord p, const void* otherwise, Visit visit) const {
        for_each_index<0, T::layers.size()>([&](auto layer) {
            constexpr FieldMask fields = T::layers[layer].fields & Wanted;
            const auto place = find<layer>(p);
#ifdef __CUDA_ARCH__
            if (!place.exists) return;
#endif
            for_each_slot<Cell>([&](auto slot) {
                if constexpr (has_field(fields, decltype(slot)::field))
                    visit(slot, place.template at<Role>(slot, otherwise));
            });
        });
    }

    /// The next x at which a row enters or leaves a strip, at any offset of up to `reach`.
    int next_cut(int x, int reach) const {
        int cut = endless;
        for (const Strip& strip : strips_)
            for (const int edge : std::array{strip.shape.cells.low.x, strip.shape.cells.high.x})
                if (x < edge + reach) cut = std::min(cut, std::max(x + 1, edge - reach));
        return cut;
    }

private:
    Strip strips_[count > 0 ? count : 1]{};
};

/// Stands in for Strips in the kernels that are compiled without the layers.
struct NoStrips {
    explicit NoStrips(const Pass& /*pass*/) {}
};

template <class M, bool Layered>
using StripsIf = std::conditional_t<Layered, Strips<M>, NoStrips>;

}  // namespace halogen::detail
