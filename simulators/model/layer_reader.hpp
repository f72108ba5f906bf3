#pragma once

// The fields of layers in single stages.

#include <halogen/core/numerics/half.hpp>
#include <halogen/simulators/model/slabs.hpp>

namespace halogen::detail {

/// The most cells of a row that the host takes through layers at once.
inline constexpr int layer_run = 256;

alignas(8) inline constexpr std::byte layer_zeros[8 * layer_run]{};

/// The numbers that layers have along a row from a cell on, in the arrays of a Role. Where no slab
/// has the cell, the device skips them and the host takes those at `otherwise`. The host searches
/// once for the whole row, and the device for each access, which saves it registers.
template <class M, auto Role>
class LayerRow {
    using Cell = typename M::Cell;

public:
    HALOGEN_FN LayerRow(const Slabs<M>& slabs, Coord first, [[maybe_unused]] const void* otherwise)
        : slabs_(slabs), first_(first) {
#ifndef __CUDA_ARCH__
        int n = 0;
        slabs.template for_each_number<Role, all_fields>(
            first, otherwise, [&](auto /*slot*/, auto* row) { rows_[n++] = row; });
#endif
    }

    /// Calls `visit(slot, row)` for the numbers of those fields.
    template <FieldMask Wanted, class Visit>
    HALOGEN_FN void for_each(Visit visit) const {
#ifdef __CUDA_ARCH__
        slabs_.template for_each_number<Role, Wanted>(first_, nullptr, visit);
#else
        int n = 0;
        for_each_index<0, Traits<M>::layers.size()>([&](auto layer) {
            for_each_slot<Cell>([&](auto slot) {
                if constexpr (has_field(Traits<M>::layers[layer].fields, decltype(slot)::field)) {
                    if constexpr (has_field(Wanted, decltype(slot)::field))
                        visit(slot, static_cast<typename decltype(slot)::Type*>(rows_[n]));
                    ++n;
                }
            });
        });
#endif
    }

private:
    const Slabs<M>& slabs_;
    Coord first_;
    void* rows_[slot_count<Cell>];
};

/// All that a stage or an observer reaches of layers from a row of cells. At any offset up to
/// `Reach` the row lies in one slab, or in none. Further off, it reads none of their fields.
template <class M, int Reach>
class LayerAccess {
    using Cell = typename M::Cell;

public:
    /// On the host, `spare` takes what is written to no slab.
    HALOGEN_FN LayerAccess(const Slabs<M>& slabs, Coord first, void* spare)
        : slabs_(slabs),
          first_(first),
          in_(slabs, first, zeros()),
          previous_(slabs, first, zeros()),
          out_(slabs, first, spare) {}

    /// Adds the fields of layers to what `Base` reads, for the cell `along` the row.
    template <class Base>
    struct Reader : Base {
        static constexpr bool has_layers = true;

        const LayerAccess& layers;
        int along;

        HALOGEN_FN Cell cell(Coord offset) const {
            Cell found = Base::cell(offset);
            const auto take = [&](auto slot, const auto* row) {
                copy_number(slot.of(found), row[along]);
            };
            if (offset == Coord{})
                layers.in_.template for_each<all_fields>(take);
            else if constexpr (Reach > 0)
                layers.slabs_.template for_each_number<&FieldBuffers::in, all_fields>(
                    layers.first_ + offset, zeros(), take);
            return found;
        }
        HALOGEN_FN Cell previous() const {
            Cell found = Base::previous();
            layers.previous_.template for_each<all_fields>(
                [&](auto slot, const auto* row) { copy_number(slot.of(found), row[along]); });
            return found;
        }
    };

    template <class Base>
    HALOGEN_FN Reader<Base> reader(const Base& base, int along) const {
        return {base, *this, along};
    }

    template <FieldMask Stored, class Result>
    HALOGEN_FN void store([[maybe_unused]] const Result& result, [[maybe_unused]] int along) const {
        if constexpr (Stored != 0)
            out_.template for_each<Stored>(
                [&](auto slot, auto* row) { copy_number(row[along], slot.of(result)); });
    }

private:
    HALOGEN_FN static const void* zeros() {
#ifdef __CUDA_ARCH__
        return nullptr;
#else
        return layer_zeros;
#endif
    }

    const Slabs<M>& slabs_;
    Coord first_;
    LayerRow<M, &FieldBuffers::in> in_;
    LayerRow<M, &FieldBuffers::previous> previous_;
    LayerRow<M, &FieldBuffers::out> out_;
};

/// What kernels have in its place that are compiled without the layers.
struct NoLayerAccess {
    HALOGEN_FN NoLayerAccess(const NoSlabs& /*slabs*/, Coord /*first*/, void* /*spare*/) {}

    template <class Base>
    HALOGEN_FN const Base& reader(const Base& base, int /*along*/) const {
        return base;  // NOLINT(bugprone-return-const-ref-from-parameter): used in one expression.
    }
    template <FieldMask Stored, class Result>
    HALOGEN_FN void store(const Result& /*result*/, int /*along*/) const {}
};

}  // namespace halogen::detail
