#pragma once

// The arguments of kernels, and how they reach cells in a Grid's arrays. Shared by all back ends.

#include <cstring>

#include <halogen/simulators/model/layers/layer_access.hpp>
#include <halogen/simulators/model/operations.hpp>
#include <halogen/simulators/model/wide_access.hpp>

namespace halogen::detail {

/// An object's bytes, to be passed to a kernel by value although a Table has a destructor.
template <class T>
struct BytesOf {
    alignas(T) unsigned char bytes[sizeof(T)]{};

    explicit BytesOf(const void* object) {
        if (object != nullptr) std::memcpy(bytes, object, sizeof bytes);
    }
    HALOGEN_FN const T& get() const { return *reinterpret_cast<const T*>(bytes); }
};

/// A kernel's model. Where members may differ in theirs, a GPU reads that of the block's member.
template <class M>
class ModelArgument {
public:
    explicit ModelArgument(const Launch& launch)
        : first_(launch.model), each_(static_cast<const M*>(launch.models)) {}

    /// `MayDiffer` is false for a kernel that is never given different models.
    template <bool MayDiffer = true>
    HALOGEN_FN const M& get([[maybe_unused]] int member = member_in_launch()) const {
#ifdef __CUDA_ARCH__
        if constexpr (MayDiffer && shares_launch_between_models(Traits<M>::dims) && !HasStableDt<M>)
            return each_[member];
#endif
        return first_.get();
    }

private:
    BytesOf<M> first_;
    const M* each_;
};

/// The first x at or before `x` where runs of V cells are aligned.
template <int V>
HALOGEN_FN int aligned_x(const Strides& layout, int x) {
    return x - static_cast<int>((layout.offset + x) & (V - 1));
}

/// One array for each field of T.
template <class T>
struct Arrays {
    void* field[field_count<T> > 0 ? field_count<T> : 1]{};

    template <class Slot>
    HALOGEN_FN typename Slot::Type* at(Slot /*slot*/, const Strides& layout, Index index) const {
        return static_cast<typename Slot::Type*>(field[Slot::field]) +
               (Slot::component * layout.plane + index);
    }

    /// The cell `dx` past `index`, which is a multiple of V. What goes unused is never loaded.
    /// The kernel may write to the fields in `Changing`. Those in `Absent` read as zero.
    template <int V = 1, FieldMask Changing = 0, FieldMask Absent = 0>
    HALOGEN_FN T load(const Strides& layout, Index index, int dx = 0) const {
        T cell{};
        for_each_slot<T>([&](auto slot) {
            if (!has_field(Absent, slot.field))
                load_into<V, Changing>(slot.of(cell), slot, layout, index, dx);
        });
        return cell;
    }

    /// The same for one number.
    template <int V = 1, FieldMask Changing = 0, FieldMask Absent = 0, class Slot>
    HALOGEN_FN auto load_one(Slot slot, const Strides& layout, Index index, int dx) const {
        typename Slot::Type number{};
        if constexpr (!has_field(Absent, Slot::field))
            load_into<V, Changing>(number, slot, layout, index, dx);
        return number;
    }

    HALOGEN_FN void store(FieldMask mask, const Strides& layout, Index index, const T& cell) const {
        for_each_slot<T>([&](auto slot) {
            if (has_field(mask, slot.field)) copy_number(*at(slot, layout, index), slot.of(cell));
        });
    }

private:
    template <int V, FieldMask Changing, class Slot>
    HALOGEN_FN void load_into(typename Slot::Type& number, Slot slot, const Strides& layout,
                              Index index, int dx) const {
        const auto* row = at(slot, layout, index);
        if constexpr (V == 1) {
            copy_number(number, row[dx]);
        } else {
            using Values = Run<typename Slot::Type, V>;
            const auto* from = reinterpret_cast<const Values*>(row + (dx & -V));
            const Values run = has_field(Changing, Slot::field) ? *from : load_constant(from);
            HALOGEN_UNROLL
            for (int v = 0; v < V; ++v)
                if (v == (dx & (V - 1))) number = run.values[v];
        }
    }
};

template <class T>
Arrays<T> arrays_of(const FieldBuffers* fields, void* FieldBuffers::* role) {
    Arrays<T> arrays;
    for (int i = 0; i < field_count<T>; ++i) arrays.field[i] = fields[i].*role;
    return arrays;
}

/// What a pass reads.
template <class M>
struct Inputs {
    using Cell = typename M::Cell;

    Strides layout;
    Arrays<Cell> cell, previous;
    Arrays<StoredMedium<M>> medium;

    explicit Inputs(const Launch& launch)
        : layout(launch.layout),
          cell(arrays_of<Cell>(launch.pass.fields.data(), &FieldBuffers::in)),
          previous(arrays_of<Cell>(launch.pass.fields.data(), &FieldBuffers::previous)),
          medium(arrays_of<StoredMedium<M>>(launch.pass.fields.data() + field_count<Cell>,
                                            &FieldBuffers::in)) {}
};

/// Reads around the cell at the constant offset `at` from `index`, which is a multiple of V.
template <class M, int V = 1, FieldMask Overwritten = 0>
struct ArrayReader {
    static constexpr bool has_layers = false;

    const Inputs<M>& in;
    Index index;
    Coord at{};

    HALOGEN_FN Index row(Coord offset) const {
        return index + (at.y + offset.y) * in.layout.row + (at.z + offset.z) * in.layout.slice;
    }
    HALOGEN_FN typename M::Cell cell(Coord offset) const {
        return in.cell.template load<V, Overwritten, Traits<M>::layered>(in.layout, row(offset),
                                                                         at.x + offset.x);
    }
    HALOGEN_FN StoredMedium<M> medium(Coord offset) const {
        return in.medium.template load<V>(in.layout, row(offset), at.x + offset.x);
    }
    template <int N>
    HALOGEN_FN const auto* address(Coord offset) const {
        if constexpr (N < slot_count<typename M::Cell>)
            return in.cell.at(NumberAt<M, N>{}, in.layout, row(offset)) + (at.x + offset.x);
        else
            return in.medium.at(NumberAt<M, N>{}, in.layout, row(offset)) + (at.x + offset.x);
    }
    template <int N>
    HALOGEN_FN auto number(Coord offset) const {
        const Index x = row(offset);
        if constexpr (N < slot_count<typename M::Cell>)
            return in.cell.template load_one<V, Overwritten, Traits<M>::layered>(
                NumberAt<M, N>{}, in.layout, x, at.x + offset.x);
        else
            return in.medium.template load_one<V>(NumberAt<M, N>{}, in.layout, x, at.x + offset.x);
    }
    HALOGEN_FN typename M::Cell previous() const {
        // A stage overwrites it.
        return in.previous.template load<V, all_fields, Traits<M>::layered>(in.layout, row({}),
                                                                            at.x);
    }
};

/// The arguments of a kernel that applies Op to each cell of a box.
template <class Op>
struct Sweep {
    using M = typename Op::Model;
    using Result = typename Op::Result;

    ModelArgument<M> model;
    BytesOf<typename Op::Function> function;
    Spacetime spacetime;
    Index step;
    Box box, settled;
    Inputs<M> in;
    Strides packed;
    Arrays<Result> out;
    StripsIf<M, Op::in_layers> strips;
    int layer_reach;  ///< How far from a cell Op reads the fields of layers.
    Index* least;

    /// The results that go to `out`, and those that go to strips.
    static constexpr FieldMask layered = Op::is_update ? Op::stored & Traits<M>::layered : 0;
    static constexpr FieldMask stored = Op::stored & ~layered;

    using Layers = std::conditional_t<Op::in_layers, LayerAccess<M>, NoLayerAccess>;

    explicit Sweep(const Launch& launch)
        : model(launch),
          function(launch.function),
          spacetime(launch.spacetime),
          step(launch.pass.step),
          box(launch.box),
          settled(launch.pass.settled),
          in(launch),
          packed(launch.packed),
          strips(launch.pass),
          layer_reach(Op::is_update ? launch.layer_reach : Traits<M>::radius),
          least(launch.least) {
        if constexpr (Op::is_update) {
            out = arrays_of<Result>(launch.pass.fields.data(), &FieldBuffers::out);
        } else {
            for (int i = 0; i < field_count<Result>; ++i) out.field[i] = launch.results[i];
        }
    }

    HALOGEN_FN const Strides& out_layout() const { return Op::is_update ? in.layout : packed; }
};

/// The arguments of a kernel that takes `stable_dt` of a box.
template <class M>
struct Limits {
    BytesOf<M> model;
    Spacetime spacetime;
    Box box;
    Inputs<M> in;
    Index* least;
    Index sought;

    explicit Limits(const Launch& launch)
        : model(launch.model),
          spacetime(launch.spacetime),
          box(launch.box),
          in(launch),
          least(launch.least),
          sought(launch.sought) {}

    /// What the cell at `index` offers `least`.
    HALOGEN_FN Index key(const M& self, Coord p, Index index) const {
        const ArrayReader<M> reader{in, index};
        const Index own = limit_key(call_stable_dt(
            self, Alone<M, ArrayReader<M>>(Place(spacetime, p, 0), reader.cell({}), reader)));
        if (sought < 0) return own;
        return own <= sought ? index_in(spacetime.geometry.box(), p) : Index{no_limit};
    }
};

/// The arguments of a kernel that fills a box of ghosts from the model's `boundary`.
template <class M>
struct GhostFill {
    ModelArgument<M> model;
    Spacetime spacetime;
    Index step;
    int stage;
    Face face;
    FieldMask hidden;
    Box box;
    Inputs<M> in;

    explicit GhostFill(const Launch& launch)
        : model(launch),
          spacetime(launch.spacetime),
          step(launch.pass.step),
          stage(launch.pass.stage),
          face(launch.face),
          hidden(launch.hidden),
          box(launch.box),
          in(launch) {}

    HALOGEN_FN void fill(const M& self, Coord p) const {
        const ArrayReader<M> reader{in, member_index(in.layout, p)};
        const Ghost<M, ArrayReader<M>> ghost(Place(spacetime, spacetime.wrapped(p), step), reader,
                                             face, stage, hidden);
        in.cell.store(~Traits<M>::layered, in.layout, reader.index, call(self, ghost));
    }

private:
    template <class G>
    HALOGEN_DETAIL_CALLER static typename M::Cell call(const M& self, const G& ghost) {
        return self.boundary(ghost);
    }
};

}  // namespace halogen::detail
