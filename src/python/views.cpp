// A field's memory for other libraries, by DLPack's C interface, versions 0 and 1.

#include <halogen/simulators/state/model_fields.hpp>
#include <halogen/storage/memory/allocation.hpp>
#if HALOGEN_HAS_CUDA
#include <halogen/storage/cuda_check.hpp>
#endif

#include "session.hpp"

namespace halogen::python {
namespace {

struct DlTensor {
    void* data;
    std::int32_t device_type, device, rank;
    std::uint8_t code, bits;
    std::uint16_t lanes;
    std::int64_t *shape, *strides;
    std::uint64_t byte_offset;
};

struct DlManaged {
    static constexpr const char* name = "dltensor";

    DlTensor tensor;
    void* context;
    void (*deleter)(DlManaged*);
};

struct DlVersioned {
    static constexpr const char* name = "dltensor_versioned";

    std::uint32_t major = 1, minor = 0;
    void* context;
    void (*deleter)(DlVersioned*);
    std::uint64_t flags = 0;
    DlTensor tensor;
};

FieldView dense_view(const void* data, const FieldInfo& info, const Box& box) {
    return FieldView::interleaved(data, info.type, info.components, box, info.cell_bytes());
}

/// From the chosen members' whole field without gaps, which another library holds on this rank's
/// GPU.
void write_from_device(const Session& session, int field, std::uintptr_t address) {
    FieldSet& fields = session.simulation().fields();
    // NOLINTNEXTLINE(performance-no-int-to-ptr): that is how Python has it.
    const auto* data = reinterpret_cast<const void*>(address);
    const Box whole = fields.stack().span(fields.domain().partition.member_box(),
                                          session.simulation().cells().chosen());
    const FieldView dense = dense_view(data, fields.schema().fields[field], whole);
    fields.begin_write(field);
#if HALOGEN_HAS_CUDA
    HALOGEN_CUDA_CHECK(cudaDeviceSynchronize());
#endif
    for (const auto& [view, region] : fields.targets(field))
        if (const Box part = intersect(intersect(region, whole), fields.owned()); !part.empty())
            fields.domain().workspace.copy(std::array{copy_of(view, part, dense)});
    session.simulation().wait();
}

/// This rank's cells as (member, z, y, x, component). A copy of this keeps their memory, and keeps
/// the cells in it.
struct Exposed {
    std::shared_ptr<Simulation> simulation;
    std::shared_ptr<const void> memory, lease;
    void* data = nullptr;
    ScalarType type{};
    std::pair<int, int> device;  ///< In DLPack's numbers.
    MemberRange members;
    bool has_member_axis = false;
    std::vector<std::int64_t> shape{}, strides{};

    static Exposed view_of(const Session& session, int field) {
        Simulation& simulation = session.simulation();
        const ExposedField exposed = simulation.cells().expose(field, simulation.space());
        Exposed own(simulation, field, exposed, shows_all_members(simulation));
        own.simulation = session.hold();
        own.memory = static_cast<ModelFields&>(simulation.fields()).hold_memory();
        own.lease = exposed.lease;
        return own;
    }

    static bool shows_all_members(Simulation& run) {
        return run.record().members > 0 && !run.cells().is_in_each_member();
    }

    /// A copy without gaps, in the same space, which needs nothing of the simulation. It has the
    /// members of the view `like`, or else the chosen ones.
    static Exposed copy_of_cells(const Session& session, int field, const Exposed* like) {
        Simulation& simulation = session.simulation();
        FieldSet& fields = simulation.fields();
        const FieldInfo& info = fields.schema().fields[field];
        const Stack& stack = fields.stack();
        const MemberRange members =
            like != nullptr
                ? like->members
                : stack.members_in(fields.owned()).shared_with(simulation.cells().chosen());
        const Box cells =
            members.count() > 0 ? stack.part_of(fields.owned(), members.first) : Box{};
        const Box box = cells.empty() ? Box{} : stack.span(cells, members);
        fields.begin_read(field);
        const auto memory =
            std::make_shared<Allocation>(simulation.space(), box.count() * info.cell_bytes());
        const FieldView dense = dense_view(memory->data(), info, box);
        const Workspace& workspace = fields.domain().workspace;
        if (!box.empty() && !fields.covers(field, box))
            workspace.copy(std::array{fill_of(dense, box, Scalar{info.type})});
        fields.visit(field, box, every_cell, [&](const FieldView& view, const Box& part) {
            workspace.copy(std::array{copy_of(dense, part, view)});
        });
        simulation.wait();
        const FieldView first = dense_view(memory->data(), info, cells);
        Exposed own(simulation, field, {first, cells, members, cells.count() * info.components, {}},
                    like != nullptr ? like->has_member_axis : shows_all_members(simulation));
        own.memory = memory;
        return own;
    }

    Exposed(Simulation& run, int field, const ExposedField& exposed, bool with_member_axis)
        : members(exposed.members), has_member_axis(with_member_axis) {
        constexpr int cpu = 1, cuda = 2;
        const FieldSet& fields = run.fields();
        const FieldView& view = exposed.view;
        const Box& box = exposed.cells;
        data = box.empty() ? nullptr : view.at(box.low);
        type = view.type;
        device =
            run.space() == Space::host ? std::pair{cpu, 0} : std::pair{cuda, run.info().device};
        const Vec<Index> apart{view.step, view.layout.row, view.layout.slice};
        if (has_member_axis) {
            shape.push_back(members.count());
            strides.push_back(exposed.member_stride);
        }
        for (int axis = fields.schema().dims - 1; axis >= 0; --axis) {
            shape.push_back(std::max(box.size()[axis], 0));
            strides.push_back(apart[axis]);
        }
        if (!fields.schema().fields[field].is_array) return;
        shape.push_back(view.components);
        strides.push_back(view.layout.plane);
    }

    template <class Managed>
    py::capsule capsule() const {
        constexpr std::uint8_t whole = 0, natural = 1, real = 2, truth = 6;
        auto* kept = new Exposed(*this);
        auto* managed = new Managed{};
        managed->context = kept;
        managed->deleter = [](Managed* self) {
            // A consumer may outlast the interpreter, which the model's callbacks need.
            if (Py_IsInitialized() != 0) delete static_cast<Exposed*>(self->context);
            delete self;
        };
        const std::uint8_t code = is_floating(type)             ? real
                                  : type == ScalarType::boolean ? truth
                                  : type <= ScalarType::i64     ? whole
                                                                : natural;
        managed->tensor = {data,
                           device.first,
                           device.second,
                           static_cast<int>(shape.size()),
                           code,
                           static_cast<std::uint8_t>(8 * size_of(type)),
                           1,
                           kept->shape.data(),
                           kept->strides.data(),
                           0};
        // A consumer that takes it over gives it another name.
        return py::reinterpret_steal<py::capsule>(
            PyCapsule_New(managed, Managed::name, [](PyObject* self) {
                if (PyCapsule_IsValid(self, Managed::name) == 0) return;
                auto* unused = static_cast<Managed*>(PyCapsule_GetPointer(self, Managed::name));
                unused->deleter(unused);
            }));
    }
};

}  // namespace

void bind_views(py::module_& module) {
    py::class_<Exposed>(module, "Exposed")
        .def_static("view_of", &Exposed::view_of, Released())
        .def_static("copy_of", &Exposed::copy_of_cells, Released())
        .def_readonly("shape", &Exposed::shape)
        .def_readonly("strides", &Exposed::strides)
        .def_readonly("members", &Exposed::members)
        .def_readonly("device", &Exposed::device)
        .def("type", [](const Exposed& view) { return type_name(view.type); })
        .def("address",
             [](const Exposed& view) { return reinterpret_cast<std::uintptr_t>(view.data); })
        .def("capsule", [](const Exposed& view, bool is_versioned) {
            return is_versioned ? view.capsule<DlVersioned>() : view.capsule<DlManaged>();
        });
    module.def("write_from_device", write_from_device, Released());
    module.def("device_of",
               [](const Session& session) { return session.simulation().info().device; });
    // Another library may be using a view on a stream of its own. Returns whether any is open.
    module.def(
        "wait_for_views",
        [](const Session& session) {
            const bool has_views =
                static_cast<ModelFields&>(session.simulation().fields()).has_views();
#if HALOGEN_HAS_CUDA
            if (has_views) HALOGEN_CUDA_CHECK(cudaDeviceSynchronize());
#endif
            return has_views;
        },
        Released());
}

}  // namespace halogen::python
