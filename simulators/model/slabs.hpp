#pragma once

// How a kernel reaches the fields of a model's Layers. A layer has a slab at each of its faces, in
// a Grid of its own, and no two of its slabs overlap.

#include <bit>

#include <halogen/core/model/reads.hpp>
#include <halogen/simulators/model/kernel.hpp>

namespace halogen::detail {

/// How far from a cell the stages may read the fields of layers.
template <class M>
inline constexpr int layer_reach = [] {
    constexpr FieldMask beside = Traits<M>::layered & ~Traits<M>::local;
    const bool own_cell_only = all_reads<M>([](const DeclaredRead& one) {
        return one.offset == Coord{} || one.field >= field_count<typename M::Cell> ||
               !has_field(beside, one.field);
    });
    return beside == 0 || (DeclaresReads<M> && own_cell_only) ? 0 : Traits<M>::radius;
}();

template <class M>
class Slabs {
    using Cell = typename M::Cell;
    using T = Traits<M>;

    /// How many slabs the layers before that one have.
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

    struct Slab {
        SlabShape shape;
        FieldBuffers fields[most_fields];
    };

public:
    /// A Pass lists the slabs' fields last, as ModelType::slabs does.
    explicit Slabs(const Pass& pass) {
        const FieldBuffers* buffers = pass.fields.data() + (pass.fields.size() - pass.slabs.size());
        const SlabShape* shape = pass.slabs.data();
        Slab* slab = slabs_;
        for (const LayerRule& rule : T::layers) {
            const int fields = std::popcount(rule.fields);
            for (int face = 0; face < std::popcount(rule.faces); ++face, ++slab) {
                slab->shape = *shape;
                std::copy_n(buffers, fields, slab->fields);
                shape += fields;
                buffers += fields;
            }
        }
    }

    /// Where a cell lies in the slabs of a layer.
    template <int Layer>
    struct Place {
        const Slab& slab;
        Index index;
        bool exists;  ///< Whether a slab on this rank has the cell.

        /// If not, the device must not call this. The host gets `otherwise`, without a branch,
        /// which would keep g++ from vectorising.
        template <auto Role, class Slot>
        HALOGEN_FN typename Slot::Type* at(Slot /*slot*/,
                                           [[maybe_unused]] const void* otherwise = nullptr) const {
            using Number = typename Slot::Type;
            constexpr int field =
                std::popcount(T::layers[Layer].fields & ((FieldMask{1} << Slot::field) - 1));
            const Index place = Slot::component * slab.shape.layout.plane + index;
#ifdef __CUDA_ARCH__
            return static_cast<Number*>(slab.fields[field].*Role) + place;
#else
            const auto address = [](const void* pointer) {
                return reinterpret_cast<std::uintptr_t>(pointer);
            };
            const auto found = address(slab.fields[field].*Role) + place * sizeof(Number);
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
            const Box& cells = slabs_[i].shape.cells;
            const bool here = (p.x >= cells.low.x) & (p.x < cells.high.x) & (p.y >= cells.low.y) &
                              (p.y < cells.high.y) & (p.z >= cells.low.z) & (p.z < cells.high.z);
            which = here ? i : which;
            exists |= here;
        }
        return {slabs_[which], slabs_[which].shape.layout.index(p), exists};
    }

    /// Calls `visit(slot, address)` for the numbers of those fields at a cell. Where no slab has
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

    /// The next x at which a row enters or leaves a slab, at any offset of up to `reach`.
    int next_cut(int x, int reach) const {
        int cut = endless;
        for (const Slab& slab : slabs_)
            for (const int edge : std::array{slab.shape.cells.low.x, slab.shape.cells.high.x})
                if (x < edge + reach) cut = std::min(cut, std::max(x + 1, edge - reach));
        return cut;
    }

private:
    Slab slabs_[count > 0 ? count : 1]{};
};

/// What kernels have in its place that are compiled without the layers.
struct NoSlabs {
    explicit NoSlabs(const Pass& /*pass*/) {}
};

template <class M, bool Layered>
using SlabsIf = std::conditional_t<Layered, Slabs<M>, NoSlabs>;

}  // namespace halogen::detail
