#pragma once

#include <string>
#include <vector>

#include <halogen/core/model/schema.hpp>

namespace halogen::detail {

/// What a user typed for one flag. Unless noted, the last occurrence counts. A value of the wrong
/// form throws InputError, with a message that the flag's name should precede.
class FlagValue {
public:
    FlagValue(const std::vector<std::string>& texts, int dims) : texts_(texts), dims_(dims) {}

    const std::vector<std::string>& all() const { return texts_; }
    const std::string& text() const { return texts_.back(); }
    /// Without regard to letter case.
    bool is(std::string_view word) const;

    Scalar as(ScalarType type) const;
    /// One value for all members; or "1,2,5", with one for each; or "0:1", for even steps from the
    /// first member to the last.
    std::vector<Scalar> by_member(ScalarType type, int members) const;
    bool truth() const;
    double number() const;
    /// A whole number, which may be typed as 1e6.
    Index count(Index least = 0) const;
    int small_count(int least) const;
    /// Which of `words` it is.
    int choice(std::initializer_list<std::string_view> words) const;

    /// "512x256": a positive count for each axis or, if allowed, one for all.
    Coord counts(bool one_for_all = false) const;
    /// "0.5,2": a number for each axis, or one for all.
    Point numbers() const;
    /// "0:10,5:20": a range of cells for each axis.
    Box box() const;
    /// Of all occurrences, parted by commas.
    std::vector<std::string> names() const;

    /// Whether it ends in a letter, as a unit does.
    bool has_unit() const;
    /// "90s", "10min", "1.5h", "2d", "1h30min" or "01:30:00".
    double seconds() const;
    /// "512MB", "2GiB".
    std::size_t bytes() const;

private:
    [[noreturn]] void refuse(std::string_view expected) const;

    const std::vector<std::string>& texts_;
    int dims_;
};

/// The inverse of FlagValue::numbers, with all digits.
std::string numbers_text(Point point, int dims);

}  // namespace halogen::detail
