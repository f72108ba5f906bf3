#include <fmt/format.h>

#include <halogen/io/format/stored_file.hpp>
#include <halogen/io/format/xdmf.hpp>

namespace halogen::detail {
namespace {

std::string_view number_type_of(ScalarType type) {
    if (is_floating(type)) return "Float";
    const bool is_signed = type < ScalarType::u8;
    return size_of(type) == 1 ? (is_signed ? "Char" : "UChar") : is_signed ? "Int" : "UInt";
}

}  // namespace

// The names of fields are identifiers, which XML needs no escapes for.
std::string xdmf_entry(const FileHeader& snapshot) {
    const RunRecord& run = snapshot.record;
    const auto item = [&](const std::string& dataset, const std::string& shape, ScalarType type) {
        return fmt::format(
            R"(<DataItem Format="HDF" Dimensions="{}" NumberType="{}" Precision="{}">{}:/{}</DataItem>)",
            shape, number_type_of(type), size_of(type), file_name(FileKind::snapshot, run.step),
            dataset);
    };
    const std::string shape =
        fmt::format("{} {} {}", snapshot.size.z, snapshot.size.y, snapshot.size.x);
    std::string text = fmt::format(
        "<Grid><Time Value=\"{}\"/><Topology TopologyType=\"3DRectMesh\" Dimensions=\"{}\"/>\n"
        " <Geometry GeometryType=\"VXVYVZ\">\n",
        run.time(), shape);
    for (int axis = 0; axis < 3; ++axis)
        text += fmt::format(
            "  {}\n",
            axis < run.geometry.dims
                ? item({"xyz"[axis]}, std::to_string(snapshot.size[axis]), ScalarType::f64)
                : R"(<DataItem Format="XML" Dimensions="1">0</DataItem>)");
    text += " </Geometry>\n";
    for (const StoredField& field : snapshot.fields) {
        if (field.is_complex) continue;
        const int count = field.components;
        text += fmt::format(
            " <Attribute Name=\"{}\" Center=\"Node\" AttributeType=\"{}\">{}</Attribute>\n",
            field.name,
            count == 1   ? "Scalar"
            : count == 3 ? "Vector"
                         : "Matrix",
            item(field.path(), count == 1 ? shape : fmt::format("{} {}", shape, count),
                 field.type));
    }
    return text + "</Grid>\n";
}

}  // namespace halogen::detail
