#include <cstring>

#include <halogen/storage/copy/field_view.hpp>

namespace halogen::detail {
namespace {

StridedCopy onto(const FieldView& to, const Box& box) {
    const Coord size = box.size();
    return {.to = to.at(box.low),
            .element_size = size_of(to.type),
            .extent = {size.x, size.y, size.z, to.components},
            .to_stride = {to.step, to.layout.row, to.layout.slice, to.layout.plane}};
}

}  // namespace

Strides Strides::packed(const Box& box) {
    const Coord size = box.size();
    Strides layout{.row = size.x, .slice = Index{size.x} * size.y, .plane = box.count()};
    layout.offset = -layout.index(box.low);
    return layout;
}

FieldView FieldView::packed(void* data, ScalarType type, int components, const Box& box) {
    return {data, type, components, Strides::packed(box)};
}

FieldView FieldView::interleaved(const void* data, ScalarType type, int components, const Box& box,
                                 Index cell_bytes) {
    const Index step = cell_bytes / size_of(type);
    const Strides dense = Strides::packed(box);
    return {const_cast<void*>(data), type, components,
            Strides{dense.offset * step, dense.row * step, dense.slice * step, 1}, step};
}

StridedCopy copy_of(const FieldView& to, const Box& box, const FieldView& from, Coord first,
                    Coord stride) {
    StridedCopy copy = onto(to, box);
    copy.from = from.at(first);
    if (to.type != from.type)
        copy.conversion =
            to.type == ScalarType::f16 ? Conversion::float_to_half : Conversion::half_to_float;
    copy.from_stride[0] = from.step * stride.x;
    copy.from_stride[1] = from.layout.row * stride.y;
    copy.from_stride[2] = from.layout.slice * stride.z;
    copy.from_stride[3] = from.layout.plane;
    return copy;
}

StridedCopy fill_of(const FieldView& to, const Box& box, const Scalar& value) {
    StridedCopy fill = onto(to, box);
    std::memcpy(fill.value, value.bytes, sizeof fill.value);
    return fill;
}

}  // namespace halogen::detail
