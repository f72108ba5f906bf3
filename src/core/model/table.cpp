#include <cstring>

#include <halogen/core/model/table.hpp>

namespace halogen::detail {
namespace {

thread_local std::vector<const TableBytes*>* copied = nullptr;

}  // namespace

TableBytes::TableBytes(std::span<const std::byte> bytes) {
    std::vector<std::byte> copy;
    copy.reserve(bytes.size() + padding);
    copy.insert(copy.end(), bytes.begin(), bytes.end());
    *this = taking(std::move(copy));
}

TableBytes TableBytes::taking(std::vector<std::byte> bytes) {
    TableBytes table;
    table.size_ = bytes.size();
    bytes.resize(bytes.size() + padding);
    table.owner_ = std::make_shared<const std::vector<std::byte>>(std::move(bytes));
    table.data_ = table.owner_->data();
    return table;
}

TableBytes::TableBytes(const TableBytes& other)
    : data_(other.data_), size_(other.size_), owner_(other.owner_), is_derived_(other.is_derived_) {
    if (copied != nullptr) copied->push_back(&other);
}

TableBytes::~TableBytes() = default;

void TableBytes::redirect(std::byte* image, const void* copy) const {
    static_assert(std::is_standard_layout_v<TableBytes>);
    std::memcpy(image + offsetof(TableBytes, data_), static_cast<const void*>(&copy), sizeof copy);
}

std::vector<const TableBytes*> tables_copied_by(const std::function<void()>& copy) {
    std::vector<const TableBytes*> tables;
    struct Listening {
        explicit Listening(std::vector<const TableBytes*>& into) { copied = &into; }
        ~Listening() { copied = nullptr; }
    } const listening(tables);
    copy();
    return tables;
}

}  // namespace halogen::detail
