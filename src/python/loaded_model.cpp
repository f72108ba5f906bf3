#include "loaded_model.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

#include <dlfcn.h>

#include <halogen/comm/mpi/communicator.hpp>

namespace halogen::python {
namespace {

/// The shared object stays loaded.
template <class Function>
Function* entry_of(const std::string& path, const char* name) {
    void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
    void* entry = library != nullptr ? dlsym(library, name) : nullptr;
    if (entry == nullptr) throw Error(dlerror());
    return reinterpret_cast<Function*>(entry);
}

void add_kernels(LoadedModel& model, const std::string& path) {
    entry_of<void(ModelType*)>(path, "halogen_kernels")(&model.type);
}

/// `paths` are of the model and of one back end's kernels. `cpu_path` is called for the CPU's, if
/// those are missing and come to be needed.
std::shared_ptr<LoadedModel> load_model(const std::vector<std::string>& paths,
                                        const py::object& cpu_path, const py::object& prepare,
                                        const std::string& analysis,
                                        const std::vector<std::string>& complex_fields) {
    auto model = std::make_shared<LoadedModel>();
    ModelType& type = model->type;
    entry_of<void(ModelType*, std::vector<FieldInfo>*, std::shared_ptr<void>*)>(
        paths.at(0), "halogen_model")(&type, &model->derived, &model->sample);
    for (const std::string& path : std::span(paths).subspan(1)) add_kernels(*model, path);
    type.analysis = analysis;
    for (FieldInfo& field : type.schema.fields)
        field.is_complex = std::ranges::count(complex_fields, field.name) > 0;
    type.need_cpu_kernels = [own = model.get(), callback = Callback(cpu_path)] {
        if (own->type.cpu.ways.empty()) add_kernels(*own, callback.call<std::string>());
    };
    // The compiled `prepare` sets the uniform values, which may depend on what Python's sets.
    if (const Callback callback(prepare); callback)
        type.prepare = [callback, &type, compiled = type.prepare](void* data,
                                                                  const GridInfo& grid) {
            callback.call(ModelMemory{&type, data}, Geometry{grid}, grid.dt);
            if (compiled) compiled(data, grid);
        };
    return model;
}

TableBytes& table_of(const ModelMemory& memory, int index) {
    return const_cast<TableBytes&>(*memory.type->tables(memory.data).at(index));
}

/// Collective. The greatest complement is that of the least digest.
bool is_same_on_all_ranks(MPI_Fint communicator, std::uint64_t digest) {
    std::array<std::uint64_t, 2> greatest{digest, ~digest};
    check_mpi(MPI_Allreduce(MPI_IN_PLACE, greatest.data(), 2, MPI_UINT64_T, MPI_MAX,
                            MPI_Comm_f2c(communicator)),
              "MPI_Allreduce");
    return greatest[0] == ~greatest[1];
}

}  // namespace

void bind_models(py::module_& module) {
    module.def("is_same_on_all_ranks", is_same_on_all_ranks, Released());
    py::class_<Geometry>(module, "Geometry")
        .def_readonly("dims", &Geometry::dims)
        .def_readonly("size", &Geometry::size)
        .def_readonly("spacing", &Geometry::spacing)
        .def_readonly("origin", &Geometry::origin)
        .def_property_readonly("edges", edges_of);
    py::class_<Edges>(module, "Edges")
        .def(py::init<>())
        .def_readwrite("x", &Edges::x)
        .def_readwrite("y", &Edges::y)
        .def_readwrite("z", &Edges::z);
    py::class_<FieldInfo>(module, "FieldInfo")
        .def_readonly("name", &FieldInfo::name)
        .def_readonly("components", &FieldInfo::components)
        .def_readonly("is_array", &FieldInfo::is_array)
        .def_readonly("offset", &FieldInfo::member_offset)
        .def_property_readonly("type", [](const FieldInfo& info) { return type_name(info.type); })
        .def_property_readonly(
            "is_previous", [](const FieldInfo& info) { return info.role == FieldRole::previous; });

    py::class_<ModelMemory>(module, "ModelMemory")
        .def("numbers",
             [](const ModelMemory& memory) {
                 return py::memoryview::from_memory(memory.data,
                                                    static_cast<Index>(memory.type->model_size));
             })
        .def("table",
             [](const ModelMemory& memory, int index) {
                 const auto bytes = table_of(memory, index).bytes();
                 return Bytes{{bytes.begin(), bytes.end()}};
             })
        .def("set_table", [](const ModelMemory& memory, int index, const py::buffer& values) {
            table_of(memory, index) = TableBytes(bytes_in(values.request()));
        });
    py::class_<LoadedModel, std::shared_ptr<LoadedModel>>(module, "LoadedModel")
        .def(py::init(&load_model))
        .def("sample",
             [](LoadedModel& model) { return ModelMemory{&model.type, model.sample.get()}; })
        .def("parameters", [](const LoadedModel& model) { return model.type.parameters; })
        .def_readonly("derived", &LoadedModel::derived)
        .def("fields", [](const LoadedModel& model) { return model.type.schema.fields; });
    py::class_<ModelInstance>(module, "Models")
        .def(py::init([](const LoadedModel& model, int members) {
                 ModelInstance all(model.type, model.sample.get());
                 all.set_members(members);
                 return all;
             }),
             py::keep_alive<1, 2>())
        .def("members", &ModelInstance::members)
        .def("memory", [](ModelInstance& all, int member) {
            return ModelMemory{&all.type(), all.data(member)};
        });
    py::class_<Derived, std::unique_ptr<Derived, py::nodelete>>(module, "Function")
        .def(py::init([](const std::string& path) {
            return const_cast<Derived*>(entry_of<const Derived*()>(path, "halogen_function")());
        }));
}

}  // namespace halogen::python
