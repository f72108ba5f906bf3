#pragma once

// Attributes of a file, group or dataset. Hold a Lock. Readers throw Error, naming the attribute,
// if it is missing or not of the kind asked for.

#include <span>
#include <string>
#include <vector>

#include <halogen/io/format/hdf5/types.hpp>

namespace halogen::detail::h5 {

bool has_attribute(hid_t object, const std::string& name);
/// In the order of their creation where the file keeps it, and otherwise by name.
std::vector<std::string> attribute_names(hid_t object);
/// How many values it holds.
std::size_t attribute_length(hid_t object, const std::string& name);

/// Reads exactly `count` numbers of any stored type, converted to `type`.
void read_numbers(hid_t object, const std::string& name, ScalarType type, std::size_t count,
                  void* out);
/// Exactly so many numbers, in the type in which they are stored.
std::vector<Scalar> read_scalars(hid_t object, const std::string& name, std::size_t count);
/// A string of fixed or variable length.
std::string read_text(hid_t object, const std::string& name);

template <class T>
T read_number(hid_t object, const std::string& name) {
    T value{};
    read_numbers(object, name, scalar_type_of<T>(), 1, &value);
    return value;
}

/// `dims` numbers, x first; the other axes keep the values of `rest`.
template <class T>
Vec<T> read_vec(hid_t object, const std::string& name, int dims, Vec<T> rest = {}) {
    T values[3] = {rest.x, rest.y, rest.z};
    read_numbers(object, name, scalar_type_of<T>(), dims, values);
    return {values[0], values[1], values[2]};
}

/// Makes the attribute, or overwrites one of the same type and shape.
void write_attribute(hid_t object, const std::string& name, hid_t type, const Shape& shape,
                     const void* values);
/// A bool becomes h5py's enumeration.
void write_scalar(hid_t object, const std::string& name, const Scalar& value);
/// They have one type, and there is at least one.
void write_scalars(hid_t object, const std::string& name, const std::vector<Scalar>& values);
void write_text(hid_t object, const std::string& name, const std::string& text);

template <class T>
void write_number(hid_t object, const std::string& name, T value) {
    write_scalar(object, name, Scalar::at(scalar_type_of<T>(), &value));
}

template <class T>
void write_numbers(hid_t object, const std::string& name, const std::vector<T>& values) {
    write_attribute(object, name, native_type(scalar_type_of<T>()), {values.size()}, values.data());
}

template <class T>
void write_vec(hid_t object, const std::string& name, int dims, Vec<T> vec) {
    std::vector values{vec.x, vec.y, vec.z};
    values.resize(dims);
    write_numbers(object, name, values);
}

}  // namespace halogen::detail::h5
