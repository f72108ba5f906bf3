#pragma once

#include <utility>
#include <vector>

#include <halogen/storage/copy/field_view.hpp>
#include <halogen/storage/memory/allocation.hpp>

namespace halogen::detail {

struct GridField {
    ScalarType type;
    int components;
    int buffers;
};

/// Memory for a box of cells: one array for each field, buffer and component, x fastest. All arrays
/// share one Strides, so that one index serves them all. With several members, each array has one
/// such box for each, and its buffers and views are of the first.
class Grid {
public:
    /// `cells` includes the halos. Rows are aligned at `aligned_x`. The values are not initialised.
    Grid(std::vector<GridField> fields, const Box& cells, int aligned_x, Space space,
         int members = 1);

    /// What the constructor would allocate for a member: the length of one array, and all bytes.
    static Index length_for(const Box& cells, Space space);
    static Index bytes_for(const std::vector<GridField>& fields, const Box& cells, Space space);

    const std::vector<GridField>& fields() const { return fields_; }
    const Box& cells() const { return cells_; }
    const Strides& layout() const { return layout_; }
    int members() const { return members_; }
    Space space() const { return memory_.space(); }

    /// Null for a field that has no buffers.
    void* buffer(int field, int which) const {
        return buffers_[field].empty() ? nullptr : buffers_[field][which];
    }
    void swap_buffers(int field, int a, int b) {
        std::swap(buffers_[field][a], buffers_[field][b]);
    }
    /// Puts other memory of this layout in place of a field's first buffer, which it returns.
    void* replace_buffer(int field, void* other) {
        return std::exchange(buffers_[field][0], other);
    }
    /// `buffer` is one of this field's.
    FieldView view(int field, void* buffer) const {
        return {buffer, fields_[field].type, fields_[field].components, layout_};
    }
    /// The same with all members, as further components: each of the field's becomes one for each
    /// member. It suits what treats all numbers of a cell alike.
    FieldView bundle(int field, void* buffer) const;

    /// Sets every byte of the `part`-th of `parts` equal shares of each array. On the host, the
    /// thread that does so first gets those pages near it.
    void fill_bytes(std::byte value, int part, int parts, const Stream& stream) const;

private:
    std::vector<GridField> fields_;
    Box cells_;
    int members_;
    Strides layout_;
    Allocation memory_;
    std::vector<std::vector<void*>> buffers_;
};

}  // namespace halogen::detail
