#pragma once

// How a single stage reads and writes the fields of layers.

#include <halogen/core/numerics/half.hpp>
#include <halogen/simulators/model/layers/strips.hpp>

namespace halogen::detail {

/// The most cells of a row that the host takes through layers at once.
inline constexpr int layer_run = 256;

alignas(8) inline constexpr std::byte layer_zeros[8 * layer_run]{};

/// The numbers that layers have along a row from a cell on, in the arrays of a Role. Where no strip
/// has the cell, the device skips them and the host takes those at `otherwise`. The host searches
/// once for the whole row, and the device for each access, which saves it registers.
template <class M, auto Role>
class LayerRow {
    using Cell = typename M::Cell;

public:
    HALOGEN_FN LayerRow(const Strips<M>& strips, Coord first,
                        [[maybe_unused]] const void* otherwise)
        : strips_(strips), first_(first) {
#ifndef __CUDA_ARCH__
        int n = 0;
        strips.template for_each_number<Role, all_fields>(
            first, otherwise, [&](auto /*slot*/, auto* row) { rows_[n++] = row; });
#endif
    }

    /// Calls `visit(slot, row)` for the numbers of those fields.
    template <FieldMask Wanted, class Visit>
    HALOGEN_FN void for_each(Visit visit) const {
#ifdef __CUDA_ARCH__
        strips_.template for_each_number<Role, Wanted>(first_, nullptr, visit);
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
    const Strips<M>& strips_;
    Coord first_;
    void* rows_[slot_count<Cell>];
};

/// How a stage or an observer reads and writes the fields of layers along a row of cells. At each
/// offset where it reads them, the whole row must lie in one strip, or in none.
template <class M>
class LayerAccess {
    using Cell = typename M::Cell;

public:
    /// On the host, `spare` takes what is written to no strip.
    HALOGEN_FN LayerAccess(const Strips<M>& strips, Coord first, void* spare)
        : strips_(strips),
          first_(first),
          in_(strips, first, zeros()),
          previous_(strips, first, zeros()),
          out_(strips, first, spare) {}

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
            else
                layers.strips_.template for_each_number<&FieldBuffers::in, all_fields>(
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

    const Strips<M>& strips_;
    Coord first_;
    LayerRow<M, &FieldBuffers::in> in_;
    LayerRow<M, &FieldBuffers::previous> previous_;
    LayerRow<M, &FieldBuffers::out> out_;
};

/// Stands in for LayerAccess in the kernels that are compiled without the layers.
struct NoLayerAccess {
    HALOGEN_FN NoLayerAccess(const NoStrips& /*strips*/, Coord /*first*/, void* /*spare*/) {}

    template <class Base>
    HALOGEN_FN const Base& reader(const Base& base, int /*along*/) const {
        return base;  // NOLINT(bugprone-return-const-ref-from-parameter): used in one expression.
    }
    template <FieldMask Stored, class Result>
    HALOGEN_FN void store(const Result& /*result*/, int /*along*/) const {}
};

}  // namespace halogen::detail
