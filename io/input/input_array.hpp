#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include <halogen/core/model/schema.hpp>

namespace halogen::detail {

/// Numbers of any stored type, widened without loss.
using InputValues =
    std::variant<std::vector<double>, std::vector<std::int64_t>, std::vector<std::uint64_t>>;

/// What to open, and for what.
struct InputRequest {
    std::string path;
    std::string dataset;  ///< Empty if none was named.
    FieldInfo field;
    int dims = 0;
};

/// One array in a file, seen as a field on a grid. All members throw InputError.
class InputArray {
public:
    virtual ~InputArray() = default;

    /// The cells of `box` as (z, y, x, component).
    virtual InputValues read(const Box& box) = 0;
    /// The size of the blocks of cells that are cheapest to read whole.
    virtual Coord grain() const = 0;

    Coord size() const { return size_; }
    /// The file, and the dataset in it, for messages.
    const std::string& label() const { return label_; }
    const std::vector<std::uint64_t>& shape() const { return shape_; }

protected:
    /// A box in the file's own axes.
    struct Region {
        std::vector<std::uint64_t> start, count;
    };

    explicit InputArray(const InputRequest& request) : request_(request), label_(request.path) {}

    /// Takes the file's shape as (z, y, x, component), after any leading axes of length 1.
    void set_shape(std::vector<std::uint64_t> shape);
    /// The place in the shape of one of the grid's axes.
    int file_axis(int axis) const { return x_axis_ - axis; }
    Region region(const Box& box) const;
    /// Throws InputError with the label and then `problem`.
    [[noreturn]] void refuse(const std::string& problem) const;

    InputRequest request_;
    std::string label_;

private:
    std::vector<std::uint64_t> shape_;
    Coord size_{1, 1, 1};
    int x_axis_ = 0;
};

/// Opens "FILE" or "FILE:DATASET", whose format is told by its first bytes.
std::unique_ptr<InputArray> open_input(const std::string& source, const FieldInfo& field, int dims);

std::unique_ptr<InputArray> open_npy(const InputRequest& request);
std::unique_ptr<InputArray> open_png(const InputRequest& request);
std::unique_ptr<InputArray> open_hdf5(const InputRequest& request);

/// As NumPy prints a shape: "(3, 4)" or "(3,)".
std::string shape_text(const std::vector<std::uint64_t>& shape);

/// The shape of a field's array on a grid.
std::vector<std::uint64_t> field_shape(const FieldInfo& field, Coord size, int dims);

}  // namespace halogen::detail
