#pragma once

#include <cstddef>
#include <functional>
#include <initializer_list>
#include <memory>
#include <span>
#include <type_traits>
#include <vector>

#include <halogen/core/geometry/coord.hpp>

namespace halogen {
namespace detail {

/// What tables of all types share. The bytes never change, so copies share them.
class TableBytes {
public:
    /// On the host, so many zero bytes follow the table's own.
    static constexpr std::size_t padding = 256;

    /// Not constexpr, as `= default` would be: g++ 12 then crashes on `Model{}` if a member is
    /// `Table<float> t[6]{}`.
    TableBytes() noexcept {}  // NOLINT(modernize-use-equals-default)
    explicit TableBytes(std::span<const std::byte> bytes);
    /// Takes the vector's memory, if that has room for the padding.
    static TableBytes taking(std::vector<std::byte> bytes);
    TableBytes(const TableBytes& other);
    TableBytes& operator=(const TableBytes&) = default;
    ~TableBytes();

    HALOGEN_FN const std::byte* data() const { return data_; }
    HALOGEN_FN std::size_t size() const { return size_; }
    std::span<const std::byte> bytes() const { return {data_, size_}; }

    /// Then it follows from the rest of its model, and no checkpoint holds it.
    void set_derived() { is_derived_ = true; }
    bool is_derived() const { return is_derived_; }

    /// In `image`, a bytewise copy of this object, points the table at a copy of its bytes.
    void redirect(std::byte* image, const void* copy) const;

private:
    alignas(std::max_align_t) static constexpr std::byte empty_[padding]{};

    const std::byte* data_ = empty_;
    std::size_t size_ = 0;
    std::shared_ptr<const std::vector<std::byte>> owner_;
    bool is_derived_ = false;
};

/// The tables that `copy` copies, in order. Copying a model thus finds its tables, however nested.
std::vector<const TableBytes*> tables_copied_by(const std::function<void()>& copy);

}  // namespace detail

/// Read-only values that `update` can index on every back end. A member of a model; to change it,
/// assign a new one.
template <class T>
class Table {
    static_assert(std::is_trivially_copyable_v<T> && alignof(T) <= alignof(std::max_align_t),
                  "A Table holds numbers, or plain structs of numbers.");

public:
    Table() = default;
    Table(const std::vector<T>& values) : bytes_(std::as_bytes(std::span(values))) {}
    Table(std::initializer_list<T> values) : Table(std::vector<T>(values)) {}

    HALOGEN_FN Index size() const { return static_cast<Index>(bytes_.size() / sizeof(T)); }

    /// Zero outside the table, so that a wavelet simply ends, and no index can fault.
    HALOGEN_FN T operator[](Index i) const {
        const auto* values = reinterpret_cast<const T*>(bytes_.data());
        const std::size_t index = i, count = bytes_.size() / sizeof(T);
#ifndef __CUDA_ARCH__
        // A load under a condition would keep the loop over cells from being vectorised.
        if constexpr (sizeof(T) <= detail::TableBytes::padding &&
                      std::is_trivially_default_constructible_v<T>)
            return values[index < count ? index : count];
#endif
        return index < count ? values[index] : T{};
    }

private:
    detail::TableBytes bytes_;
};

}  // namespace halogen
