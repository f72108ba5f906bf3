#include <halogen/io/format/hdf5/types.hpp>

namespace halogen::detail::h5 {

hid_t native_type(ScalarType type) {
    // clang-format off
    switch (type) {
        case ScalarType::i8:  return H5T_NATIVE_INT8;
        case ScalarType::i16: return H5T_NATIVE_INT16;
        case ScalarType::i32: return H5T_NATIVE_INT32;
        case ScalarType::i64: return H5T_NATIVE_INT64;
        case ScalarType::u16: return H5T_NATIVE_UINT16;
        case ScalarType::u32: return H5T_NATIVE_UINT32;
        case ScalarType::u64: return H5T_NATIVE_UINT64;
        case ScalarType::f32: return H5T_NATIVE_FLOAT;
        case ScalarType::f64: return H5T_NATIVE_DOUBLE;
        default:              return H5T_NATIVE_UINT8;
    }
    // clang-format on
}

Handle number_type(ScalarType type, bool is_complex) {
    if (!is_complex) return {H5Tcopy(native_type(type)), "make a type"};
    const std::size_t bytes = size_of(type);
    Handle pair(H5Tcreate(H5T_COMPOUND, 2 * bytes), "make a complex type");
    check(H5Tinsert(pair, "r", 0, native_type(type)), "make a complex type");
    check(H5Tinsert(pair, "i", bytes, native_type(type)), "make a complex type");
    return pair;
}

std::optional<ScalarType> complex_parts(hid_t type) {
    if (H5Tget_class(type) != H5T_COMPOUND || H5Tget_nmembers(type) != 2 ||
        H5Tget_member_index(type, "r") < 0 || H5Tget_member_index(type, "i") < 0)
        return std::nullopt;
    const auto part = scalar_type(Handle(H5Tget_member_type(type, 0), "read its type"));
    return part && is_floating(*part) ? part : std::nullopt;
}

std::optional<ScalarType> scalar_type(hid_t type) {
    const std::size_t bytes = H5Tget_size(type);
    switch (H5Tget_class(type)) {
        case H5T_INTEGER:
            if (bytes > 8 || !std::has_single_bit(bytes)) break;
            return static_cast<ScalarType>(std::countr_zero(bytes) +
                                           (H5Tget_sign(type) == H5T_SGN_NONE ? 4 : 0));
        case H5T_FLOAT:
            if (bytes != 4 && bytes != 8) break;
            return bytes == 4 ? ScalarType::f32 : ScalarType::f64;
        case H5T_ENUM:
            if (bytes != 1 || H5Tget_nmembers(type) != 2) break;
            if (H5Tget_member_index(type, "TRUE") < 0) break;
            return ScalarType::boolean;
        default:
            break;
    }
    return std::nullopt;
}

Handle text_type(std::size_t bytes, H5T_cset_t encoding) {
    Handle type(H5Tcopy(H5T_C_S1), "make a string type");
    check(H5Tset_size(type, bytes), "make a string type");
    check(H5Tset_strpad(type, H5T_STR_NULLPAD), "make a string type");
    check(H5Tset_cset(type, encoding), "make a string type");
    return type;
}

Shape shape_of(Coord size, int dims) {
    Shape shape;
    for (int axis = dims - 1; axis >= 0; --axis) shape.push_back(size[axis]);
    return shape;
}

Shape shape_of(Coord size, int dims, int members) {
    Shape shape = shape_of(size, dims);
    if (members > 0) shape.insert(shape.begin(), members);
    return shape;
}

Shape space_shape(hid_t space) {
    Shape shape(check(H5Sget_simple_extent_ndims(space), "read a shape"));
    check(H5Sget_simple_extent_dims(space, shape.data(), nullptr), "read a shape");
    return shape;
}

Shape dataset_shape(hid_t dataset) {
    return space_shape(Handle(H5Dget_space(dataset), "read a shape"));
}

Handle make_space(const Shape& shape) {
    return {shape.empty() ? H5Screate(H5S_SCALAR)
                          : H5Screate_simple(static_cast<int>(shape.size()), shape.data(), nullptr),
            "make a dataspace"};
}

Handle select(hid_t dataset, const Shape& start, const Shape& count, const Shape& stride) {
    Handle space(H5Dget_space(dataset), "read a shape");
    check(H5Sselect_hyperslab(space, H5S_SELECT_SET, start.data(),
                              stride.empty() ? nullptr : stride.data(), count.data(), nullptr),
          "select cells");
    return space;
}

Selection select_box(hid_t dataset, int dims, const Box& box) {
    if (box.empty()) {
        Selection none{make_space({1}), Handle(H5Dget_space(dataset), "read a shape")};
        check(H5Sselect_none(none.memory), "select no cells");
        check(H5Sselect_none(none.file), "select no cells");
        return none;
    }
    const Shape whole = dataset_shape(dataset);
    Shape start = shape_of(box.low, dims);
    Shape count = shape_of(box.size(), dims);
    start.resize(whole.size());
    count.insert(count.end(), whole.begin() + dims, whole.end());
    return {make_space(count), select(dataset, start, count)};
}

// Only its first and last member can be cut short, so it is up to three blocks.
Selection select_box(hid_t dataset, int dims, const Stack& stack, const Box& box) {
    if (stack.members == 0 || box.empty()) return select_box(dataset, dims, box);
    const Shape whole = dataset_shape(dataset);
    const MemberRange members = stack.members_in(box);
    Handle file(H5Dget_space(dataset), "read a shape");
    check(H5Sselect_none(file), "select no cells");
    Shape count;
    for (int member = members.first; member < members.end; member += static_cast<int>(count[0])) {
        const Box part = stack.part_of(box, member);
        const bool is_whole = part.size().z == stack.thickness;
        count = shape_of(part.size(), dims, is_whole ? box.high.z / stack.thickness - member : 1);
        count.insert(count.end(), whole.begin() + dims + 1, whole.end());
        Shape start = shape_of(part.low, dims);
        start.insert(start.begin(), member);
        start.resize(whole.size());
        check(
            H5Sselect_hyperslab(file, H5S_SELECT_OR, start.data(), nullptr, count.data(), nullptr),
            "select cells");
    }
    // HDF5 is much faster where the memory has the shape of the selection.
    const auto numbers = static_cast<hsize_t>(check(H5Sget_select_npoints(file), "count cells"));
    const bool is_one_block = static_cast<int>(count[0]) == members.count();
    return {make_space(is_one_block ? count : Shape{numbers}), std::move(file)};
}

}  // namespace halogen::detail::h5
