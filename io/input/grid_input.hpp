#pragma once

#include <halogen/io/input/arranged_array.hpp>
#include <halogen/io/input/load.hpp>
#include <halogen/io/input/placement.hpp>

namespace halogen::detail {

/// A file as a field's values: cropped, filled and padded. It does not communicate. Failures throw
/// InputError.
class GridInput {
public:
    /// Is given a box, and its values as (z, y, x, component).
    using Taker = std::function<void(const Box&, const InputValues&)>;

    /// Without a `grid`, only `size` and `placement` may be asked. `follows_time` allows it many
    /// records.
    GridInput(const std::string& source, const FieldInfo& field, int dims,
              const std::optional<Geometry>& grid, LoadOptions options, bool follows_time = false);

    /// Nothing if it suits any grid.
    std::optional<Coord> size() const;
    const std::string& label() const { return stored_->label; }
    const std::string& path() const { return path_; }
    const InputAxis* time() const { return array_ ? array_->time() : nullptr; }
    /// Where its cells lie, with the box and the padding.
    const FilePlacement& placement() const { return placement_; }

    /// Hands over all of `cells`, a million values at a time. Without a record, the options'.
    void read(const Box& cells, std::optional<Index> record, const Taker& take) const;

private:
    void choose_record(bool follows_time);
    void check_size(const FieldInfo& field, const Geometry& grid) const;
    void locate(Point stagger, bool has_origin);
    InputValues without_gaps(const Box& part, Index record) const;
    void pad(const Box& part, const InputValues& values, const Box& cells, const Taker& take) const;

    std::unique_ptr<StoredArray> stored_;
    std::optional<ArrangedArray> array_;
    std::string path_;
    LoadOptions options_;
    int dims_;
    Box box_;       ///< In the file.
    Coord margin_;  ///< The padding.
    FilePlacement placement_;
    Index record_ = 0;
    bool takes_nearest_ = false;
    std::optional<double> filling_;
};

/// Throws InputError unless it is a cell or medium field.
int loadable_field(const Schema& schema, std::string_view name);

/// Copies values into a field's type. Throws InputError, naming the cell, for one that it cannot
/// hold.
void narrow_into(void* out, const InputValues& values, const FieldInfo& field, const Box& box,
                 int dims, const std::string& label);

}  // namespace halogen::detail
