#pragma once

// Fields as run-time data: what all code sees that is not a template on the model.

#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include <halogen/core/geometry/coord.hpp>
#include <halogen/core/numerics/half.hpp>

namespace halogen::detail {

/// Only grids and a model's structs hold f16: see FieldInfo::is_half.
enum class ScalarType { i8, i16, i32, i64, u8, u16, u32, u64, f32, f64, boolean, f16 };

/// An enum counts as its underlying type, and a Half as a float.
template <class T>
constexpr ScalarType scalar_type_of() {
    if constexpr (std::is_enum_v<T>) return scalar_type_of<std::underlying_type_t<T>>();
    if constexpr (std::is_same_v<T, bool>) return ScalarType::boolean;
    if constexpr (std::is_same_v<T, float> || std::is_same_v<T, Half>) return ScalarType::f32;
    if constexpr (std::is_same_v<T, double>) return ScalarType::f64;
    return static_cast<ScalarType>(std::countr_zero(sizeof(T)) + (std::is_signed_v<T> ? 0 : 4));
}

/// Calls `visit` with a zero of the C++ type that `type` names, which is not f16.
template <class Visit>
decltype(auto) with_scalar_type(ScalarType type, Visit&& visit) {
    // clang-format off
    switch (type) {
        case ScalarType::i8:  return visit(std::int8_t{});
        case ScalarType::i16: return visit(std::int16_t{});
        case ScalarType::i32: return visit(std::int32_t{});
        case ScalarType::i64: return visit(std::int64_t{});
        case ScalarType::u8:  return visit(std::uint8_t{});
        case ScalarType::u16: return visit(std::uint16_t{});
        case ScalarType::u32: return visit(std::uint32_t{});
        case ScalarType::u64: return visit(std::uint64_t{});
        case ScalarType::f32: return visit(float{});
        case ScalarType::f64: return visit(double{});
        default:              return visit(bool{});
    }
    // clang-format on
}

/// The same for any type.
template <class Visit>
decltype(auto) with_stored_type(ScalarType type, Visit&& visit) {
    return type == ScalarType::f16 ? visit(Half{}) : with_scalar_type(type, visit);
}

inline int size_of(ScalarType type) {
    return with_stored_type(type, [](auto zero) { return static_cast<int>(sizeof zero); });
}

constexpr bool is_floating(ScalarType type) {
    return type == ScalarType::f16 || type == ScalarType::f32 || type == ScalarType::f64;
}

/// NumPy's name for the type: "float64", "uint8", "bool".
std::string_view type_name(ScalarType type);

/// One number of any scalar type.
struct Scalar {
    ScalarType type = ScalarType::f64;
    alignas(8) std::byte bytes[8]{};

    static Scalar at(ScalarType type, const void* address);
    /// `value` as `type`. Floats round; nothing if it overflows, or is no value of an integer type.
    static std::optional<Scalar> convert(ScalarType type, long double value);
    /// As `convert`, from what a user typed: "0.25", "1e6", "true".
    static std::optional<Scalar> parse(ScalarType type, std::string_view text);

    long double value() const;
    /// The shortest text that parses to the same bits.
    std::string text() const;
    /// The same type and bits.
    friend bool operator==(const Scalar&, const Scalar&) = default;
};

enum class FieldRole {
    cell,      ///< A member of Cell that lasts from step to step.
    scratch,   ///< A member of Cell that lasts only within a step. It cannot be read or written.
    previous,  ///< A cell field one step earlier, under the same name.
    medium,
    output,  ///< Computed when read.
};

struct FieldInfo {
    std::string name;
    ScalarType type = ScalarType::f64;
    int components = 1;
    bool is_array = false;  ///< Declared as an array, even of one component.
    FieldRole role = FieldRole::cell;
    std::size_t member_offset = 0;  ///< Bytes from the start of its struct.
    Point stagger{};                ///< Where its values lie, in cells from the cell's centre.
    /// Whether its struct and its grid hold it as Half. Its values are floats everywhere else.
    bool is_half = false;
    /// Whether each pair of its components is one complex number, as a Python model may declare.
    bool is_complex = false;

    /// The length of its last axis in a file, where a complex number is one; 0 if it has none.
    int axis_in_files() const;
    /// NumPy's name for the type of its numbers, and that with the length: "complex64[3]".
    std::string number_name() const;
    std::string type_text() const;
    ScalarType stored_type() const { return is_half ? ScalarType::f16 : type; }
    Index cell_bytes() const { return Index{size_of(type)} * components; }
};

/// The output that says which cells are in the domain, if a model declares `active`.
inline constexpr const char* active_field = "halogen_active";

/// A list of fields.
struct Schema {
    std::string model;  ///< Whose they are.
    int dims = 0;
    /// A model has Cell's members in order, their previous levels, then Medium's and Output's.
    /// Elsewhere a field is named by its index here.
    std::vector<FieldInfo> fields;

    std::vector<int> fields_with(FieldRole role) const { return fields_with_any({role}); }
    /// In the schema's order.
    std::vector<int> fields_with_any(std::initializer_list<FieldRole> roles) const;
    /// What one cell has of those fields.
    Index cell_bytes(const std::vector<int>& chosen) const;
    /// The cell, medium or output field of that name. Throws InputError with the names there are.
    int find(std::string_view name) const;
};

}  // namespace halogen::detail
