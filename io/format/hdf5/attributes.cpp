#include <algorithm>
#include <memory>

#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/io/format/hdf5/attributes.hpp>

namespace halogen::detail::h5 {
namespace {

struct Attribute {
    Attribute(hid_t object, const std::string& name)
        : action(fmt::format("read the attribute '{}'", name)) {
        if (!has_attribute(object, name))
            throw Error(fmt::format("the attribute '{}' is missing", name));
        id = Handle(H5Aopen(object, name.c_str(), H5P_DEFAULT), action);
        type = Handle(H5Aget_type(id), action);
        length = check(H5Sget_simple_extent_npoints(Handle(H5Aget_space(id), action)), action);
    }

    void read(hid_t as, void* out) const { check(H5Aread(id, as, out), action); }

    std::string action;
    Handle id, type;
    std::size_t length = 0;
};

Handle bool_type() {
    Handle type(H5Tenum_create(H5T_NATIVE_INT8), "make a type");
    for (const bool value : {false, true})
        check(H5Tenum_insert(type, value ? "TRUE" : "FALSE", &value), "make a type");
    return type;
}

void write_numbers_as(hid_t object, const std::string& name, ScalarType type, const Shape& shape,
                      const void* values) {
    if (type == ScalarType::boolean)
        write_attribute(object, name, bool_type(), shape, values);
    else
        write_attribute(object, name, native_type(type), shape, values);
}

}  // namespace

bool has_attribute(hid_t object, const std::string& name) {
    return check(H5Aexists(object, name.c_str()), "look for the attribute '" + name + "'") > 0;
}

std::vector<std::string> attribute_names(hid_t object) {
    using Found = std::vector<std::pair<H5O_msg_crt_idx_t, std::string>>;
    Found found;
    const auto note = [](hid_t, const char* name, const H5A_info_t* info, void* list) -> herr_t {
        static_cast<Found*>(list)->emplace_back(info->corder_valid ? info->corder : 0, name);
        return 0;
    };
    check(H5Aiterate2(object, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, note, &found),
          "list attributes");
    std::sort(found.begin(), found.end());
    std::vector<std::string> names;
    for (auto& entry : found) names.push_back(std::move(entry.second));
    return names;
}

std::size_t attribute_length(hid_t object, const std::string& name) {
    return Attribute(object, name).length;
}

void read_numbers(hid_t object, const std::string& name, ScalarType type, std::size_t count,
                  void* out) {
    const Attribute attribute(object, name);
    if (!scalar_type(attribute.type) || attribute.length != count)
        throw Error(fmt::format("the attribute '{}' is not {}", name,
                                count == 1 ? "a number" : fmt::format("{} numbers", count)));
    attribute.read(native_type(type), out);
}

std::vector<Scalar> read_scalars(hid_t object, const std::string& name, std::size_t count) {
    const ScalarType type = scalar_type(Attribute(object, name).type).value_or(ScalarType::f64);
    std::vector<std::byte> bytes(count * size_of(type));
    read_numbers(object, name, type, count, bytes.data());
    std::vector<Scalar> values;
    for (std::size_t at = 0; at < bytes.size(); at += size_of(type)) {
        if (type == ScalarType::boolean && bytes[at] != std::byte{0}) bytes[at] = std::byte{1};
        values.push_back(Scalar::at(type, &bytes[at]));
    }
    return values;
}

std::string read_text(hid_t object, const std::string& name) {
    const Attribute attribute(object, name);
    if (H5Tget_class(attribute.type) != H5T_STRING || attribute.length != 1)
        throw Error(fmt::format("the attribute '{}' is not text", name));
    if (check(H5Tis_variable_str(attribute.type), attribute.action) > 0) {
        char* text = nullptr;
        attribute.read(attribute.type, static_cast<void*>(&text));
        const std::unique_ptr<char, decltype(&H5free_memory)> owner(text, H5free_memory);
        return text == nullptr ? "" : text;
    }
    std::string text(H5Tget_size(attribute.type), '\0');
    attribute.read(attribute.type, text.data());
    text.resize(std::min(text.size(), text.find('\0')));
    return text;
}

void write_attribute(hid_t object, const std::string& name, hid_t type, const Shape& shape,
                     const void* values) {
    const std::string action = fmt::format("write the attribute '{}'", name);
    const Handle attribute(
        has_attribute(object, name)
            ? H5Aopen(object, name.c_str(), H5P_DEFAULT)
            : H5Acreate2(object, name.c_str(), type, make_space(shape), H5P_DEFAULT, H5P_DEFAULT),
        action);
    check(H5Awrite(attribute, type, values), action);
}

void write_scalar(hid_t object, const std::string& name, const Scalar& value) {
    write_numbers_as(object, name, value.type, {}, value.bytes);
}

void write_scalars(hid_t object, const std::string& name, const std::vector<Scalar>& values) {
    std::vector<std::byte> bytes;
    for (const Scalar& value : values)
        bytes.insert(bytes.end(), value.bytes, value.bytes + size_of(value.type));
    write_numbers_as(object, name, values[0].type, {values.size()}, bytes.data());
}

void write_text(hid_t object, const std::string& name, const std::string& text) {
    write_attribute(object, name, text_type(std::max<std::size_t>(text.size(), 1)), {},
                    text.c_str());
}

}  // namespace halogen::detail::h5
