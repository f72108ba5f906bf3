#include <cstring>
#include <numeric>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halogen/core/error.hpp>
#include <halogen/io/input/formats/stored_array.hpp>

namespace halogen::detail {

void StoredArray::refuse(const std::string& problem) const {
    throw InputError(fmt::format("{} {}", label, problem));
}

Region StoredArray::whole() const {
    Region region{Lengths(axes.size()), {}};
    for (const InputAxis& axis : axes) region.count.push_back(axis.length);
    return region;
}

InputValues widened(ScalarType type, const void* numbers, Index count) {
    const auto widen = [&]<class T>(T) -> InputValues {
        constexpr bool is_real = !std::is_integral_v<T>;
        using Whole = std::conditional_t<std::is_same_v<T, std::uint64_t>, T, std::int64_t>;
        std::vector<std::conditional_t<is_real, double, Whole>> values(count);
        for (Index i = 0; i < count; ++i) {
            T number{};
            std::memcpy(static_cast<void*>(&number), static_cast<const T*>(numbers) + i, sizeof(T));
            if constexpr (std::is_same_v<T, Half>)
                values[i] = float{number};
            else
                values[i] = +number;
        }
        return values;
    };
    return with_stored_type(type == ScalarType::boolean ? ScalarType::u8 : type, widen);
}

void for_each_part(const StoredArray& array, const Region& region, Index most, int kept,
                   const std::function<void(const Region&)>& visit) {
    const auto rank = static_cast<int>(array.axes.size());
    if (std::ranges::count(region.count, 0) > 0) return;
    Lengths part(rank);
    for (int k = 0; k < rank; ++k)
        part[k] = k == kept ? region.count[k]
                            : std::clamp<Index>(array.axes[k].chunk, 1, region.count[k]);
    const auto numbers = [&] {
        return std::accumulate(part.begin(), part.end(), 1., [](double all, Index length) {
            return all * static_cast<double>(length);
        });
    };
    for (int k = 0; k < rank; ++k)
        while (k != kept && part[k] > 1 && numbers() > static_cast<double>(most))
            part[k] = ceil_div<Index>(part[k], 2);
    Lengths counts(rank), first = region.start;
    for (int k = rank - 1; k >= 0; --k) {
        part[k] = std::min(part[k] * std::max<Index>(most / product(part), 1), region.count[k]);
        if (part[k] < region.count[k]) first[k] -= first[k] % part[k];
        counts[k] = ceil_div(region.start[k] + region.count[k] - first[k], part[k]);
    }
    for (Index i = 0, parts = product(counts); i < parts; ++i) {
        Region one = region;
        for (Index k = rank - 1, rest = i; k >= 0; rest /= counts[k--]) {
            const Index low = first[k] + rest % counts[k] * part[k];
            one.start[k] = std::max(low, region.start[k]);
            one.count[k] =
                std::min(low + part[k], region.start[k] + region.count[k]) - one.start[k];
        }
        visit(one);
    }
}

Index product(const Lengths& lengths) {
    return std::accumulate(lengths.begin(), lengths.end(), Index{1}, std::multiplies{});
}

Lengths field_shape(const FieldInfo& field, Coord size, int dims) {
    Lengths shape;
    for (int axis = dims - 1; axis >= 0; --axis) shape.push_back(size[axis]);
    if (field.axis_in_files() > 0) shape.push_back(field.axis_in_files());
    return shape;
}

std::string shape_text(const Lengths& shape) {
    return fmt::format("({}{})", fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
}

}  // namespace halogen::detail
