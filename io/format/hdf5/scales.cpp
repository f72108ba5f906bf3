#include <hdf5_hl.h>

#include <halogen/io/format/hdf5/scales.hpp>

namespace halogen::detail::h5 {
namespace {

void attach_numbered(hid_t dataset, int axis, hid_t file, const std::string& name, int length) {
    if (!exists(file, name))
        make_scale(write_sequence(file, name, ScalarType::i32, length, [](int i) { return i; }),
                   name);
    attach_scale(dataset, axis, file, name);
}

}  // namespace

Handle create_dataset(hid_t parent, const std::string& name, hid_t type, const Shape& shape,
                      hid_t creation) {
    return {H5Dcreate2(parent, name.c_str(), type, make_space(shape), H5P_DEFAULT, creation,
                       H5P_DEFAULT),
            "create the dataset '" + name + "'"};
}

Handle write_sequence(hid_t parent, const std::string& name, ScalarType type, int count,
                      const std::function<double(int)>& value) {
    Handle dataset = create_dataset(parent, name, native_type(type), {static_cast<hsize_t>(count)});
    std::vector<double> values;
    for_each_slab({{}, {count, 1, 1}}, 1 << 18, [&](const Box& part) {
        values.clear();
        for (int i = part.low.x; i < part.high.x; ++i) values.push_back(value(i));
        const auto [memory, file] = select_box(dataset, 1, part);
        check(H5Dwrite(dataset, H5T_NATIVE_DOUBLE, memory, file, H5P_DEFAULT, values.data()),
              "write '" + name + "'");
    });
    return dataset;
}

std::vector<std::string> dataset_names(hid_t file) {
    std::vector<std::string> names;
    const auto note = [](hid_t, const char* name, const H5L_info_t*, void* list) -> herr_t {
        static_cast<std::vector<std::string>*>(list)->emplace_back(name);
        return 0;
    };
    check(H5Literate(file, H5_INDEX_NAME, H5_ITER_INC, nullptr, note, &names), "list datasets");
    std::erase(names, "halogen");
    return names;
}

void make_scale(hid_t dataset, const std::string& name) {
    check(H5DSset_scale(dataset, name.c_str()), "make the scale '" + name + "'");
}

void attach_scale(hid_t dataset, int axis, hid_t file, const std::string& name) {
    check(H5DSattach_scale(dataset, open_dataset(file, name), axis),
          "attach the scale '" + name + "'");
}

void attach_components(hid_t dataset, int axis, hid_t file, int components) {
    attach_numbered(dataset, axis, file, "component_" + std::to_string(components), components);
}

int attach_members(hid_t dataset, int axis, hid_t file, int members) {
    if (members == 0) return axis;
    attach_numbered(dataset, axis, file, "member", members);
    return axis + 1;
}

}  // namespace halogen::detail::h5
