#pragma once

// Seeded fields that differ in everything, with values that tell where they belong.

#include <cstring>
#include <random>

#include <halogen/fields/distributed_fields.hpp>

namespace test {

using namespace halogen;
using namespace halogen::detail;

/// What a field holds in a cell of its region: never 0, and small enough for 16 bits.
inline int label(const Box& whole, int field, int buffer, Coord cell, int component) {
    const Index number = index_in(whole, cell) * 3 + component + Index{7919} * (4 * field + buffer);
    return 1 + static_cast<int>(number % 32000);
}

/// Values as (z, y, x, component), in a field's own type.
template <class ValueAt>
std::vector<std::byte> values_of(const FieldInfo& info, const Box& box, ValueAt value_at) {
    std::vector<std::byte> bytes;
    for_each_cell(box, [&](Coord cell) {
        for (int component = 0; component < info.components; ++component) {
            const Scalar value = *Scalar::convert(info.type, value_at(cell, component));
            bytes.insert(bytes.end(), value.bytes, value.bytes + size_of(info.type));
        }
    });
    return bytes;
}

/// Draws the same on every rank.
class RandomFields {
public:
    RandomFields(Space space, unsigned seed) : workspace_(space, 2), random_(seed) {}

    int between(int low, int high) { return low + static_cast<int>(random_() % (high - low + 1)); }

    /// Every part that is cut off is at least `widest` thick. An axis that is not cut may be
    /// thinner.
    Partition partition(int dims) {
        const Coord parts = layout(dims);
        Coord size{1, 1, 1};
        Periodic periodic{};
        for (int axis = 0; axis < dims; ++axis) {
            size[axis] = parts[axis] > 1 ? parts[axis] * widest + between(0, 5) : between(1, 11);
            periodic[axis] = between(0, 1) == 0;
        }
        return {make_geometry(dims, size, {1}, {}), periodic, parts};
    }

    /// The same grid, with any layout and cuts, which may leave a rank no cells.
    Partition other_than(const Partition& partition) {
        const Coord size = partition.whole().size();
        Coord parts = layout(partition.dims());
        for (int axis = 0; axis < 3; ++axis) parts[axis] = std::min(parts[axis], size[axis]);
        Partition other(make_geometry(partition.dims(), size, {1}, {}), partition.periodic(),
                        parts);
        for (int axis = 0; axis < 3; ++axis) {
            std::vector<int> cuts = other.cuts(axis);
            for (int i = 1; i < parts[axis]; ++i) cuts[i] = between(cuts[i - 1] + 1, cuts[i]);
            other.set_cuts(axis, cuts);
        }
        return other;
    }

    Box box_in(const Box& whole) {
        Box box;
        for (int axis = 0; axis < 3; ++axis) {
            const int low = between(0, whole.high[axis] - 1);
            box = with_range(box, axis, low, between(low + 1, whole.high[axis]));
        }
        return box;
    }

    /// Four of them, with every buffer labelled, and zeros in all halos and ghosts.
    std::unique_ptr<DistributedFields> fields(const Partition& partition) {
        bool loopback = between(0, 2) == 0;
        for (int axis = 0; axis < partition.dims(); ++axis)
            loopback = loopback && partition.thinnest(axis) >= widest;
        std::vector<FieldStorage> list;
        for (const ScalarType type :
             {ScalarType::i16, ScalarType::f64, ScalarType::f32, ScalarType::i64})
            list.push_back(storage(partition, type));
        auto made = std::make_unique<DistributedFields>(
            "Random", Domain{ranks_, partition, workspace_, loopback}, list);
        for (int field = 0; field < std::ssize(list); ++field) {
            for (int buffer = 0; buffer < list[field].buffers; ++buffer) {
                made->swap_buffers(field, 0, buffer);
                made->scatter(field, made->whole(),
                              values_of(list[field].info, made->whole(), [&](Coord cell, int i) {
                                  return label(made->whole(), field, buffer, cell, i);
                              }).data());
                made->swap_buffers(field, 0, buffer);
            }
        }
        return made;
    }

private:
    static constexpr int widest = 3;

    Coord layout(int dims) {
        Coord parts{1, 1, 1};
        for (int left = ranks_.all.size(), factor = 2; left > 1; ++factor)
            for (; left % factor == 0; left /= factor) parts[between(0, dims - 1)] *= factor;
        return parts;
    }

    FieldStorage storage(const Partition& partition, ScalarType type) {
        FieldStorage field{{std::string(type_name(type)), type, between(1, 3)}, between(1, 4)};
        field.levels = between(1, field.buffers);
        field.ghosts = between(0, widest);
        field.halo.corners = between(0, 1) == 0;
        Box region = box_in(partition.whole());
        for (int axis = 0; axis < partition.dims(); ++axis) {
            field.halo.low[axis] = between(0, widest);
            field.halo.high[axis] = between(0, widest);
            if (partition.periodic(axis) || between(0, 1) == 0)
                region = with_range(region, axis, 0, partition.whole().high[axis]);
        }
        if (between(0, 2) == 0) field.region = region;
        return field;
    }

    RankGroup ranks_{MPI_COMM_WORLD};
    Workspace workspace_;
    std::mt19937 random_;
};

/// A buffer's cells as they are stored, halos and ghosts included.
inline std::vector<std::byte> stored_values(const DistributedFields& fields, int field, int buffer,
                                            const Box& box) {
    const Index bytes = fields.schema().fields[field].cell_bytes();
    std::vector<std::byte> values(box.count() * bytes);
    Workspace& workspace = fields.domain().workspace;
    workspace.download(
        std::array{Column{fields.view(field, buffer), fields.storage(field).info.type}}, box,
        every_cell, values.data(), bytes);
    workspace.downloaded().wait();
    return values;
}

/// What `RandomFields::fields` leaves in a cell of the grid, or in its periodic image.
inline int expected_at(const DistributedFields& fields, int field, int buffer, Coord cell,
                       int component) {
    const Box whole = fields.whole();
    for (int axis = 0; axis < 3; ++axis) cell[axis] = wrap(cell[axis], whole.high[axis]);
    return fields.region(field).contains(cell) ? label(whole, field, buffer, cell, component) : 0;
}

}  // namespace test
