#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <typeinfo>
#include <vector>

#include <halogen/core/model/parameter_help.hpp>
#include <halogen/core/model/reads.hpp>
#include <halogen/core/model/site.hpp>
#include <halogen/core/model/table.hpp>
#include <halogen/simulators/model/kernel.hpp>
#include <halogen/simulators/model/layers/layer_set.hpp>

namespace halogen::detail {

class AccessTable;
struct WatchedModel;

/// A stage or term that may read a field where `reads` or `Local` says that it does not.
struct UnlistedRead {
    int stage;  ///< Past the stages for a term.
    std::string_view field;
};

/// One of a model's MediumTerms.
struct MediumTerm {
    std::vector<FieldInfo> fields;
    Box reads;  ///< Holds 0, and the offsets of the media that it depends on.
};

/// A model's type as run-time data. Nothing past this point is a template on the model.
struct ModelType {
    /// Writes the Cell or Medium structs of a box, x fastest. `media` are that box's, or null.
    using Generator = void (*)(const void* model, const Spacetime& spacetime, const Box& box,
                               const void* media, void* out);
    using CheckedGhost = void (*)(const void* model, const Place& place, const CheckedReads& reads,
                                  Face face, int stage, void* result);

    // Compiled once, and not with each model.
    ModelType();
    ModelType(const ModelType&);
    ModelType& operator=(const ModelType&);
    ~ModelType();

    Schema schema;
    Stencil stencil{};
    std::vector<FieldInfo> parameters;
    std::vector<ParameterHelp> help;  ///< For each of those.
    std::vector<StageMasks> stages;
    /// The fields that take memory: Cell's, Medium's, and then those of `medium_terms`.
    std::vector<FieldInfo> stored;
    std::vector<MediumTerm> medium_terms;
    LayerSet layers;
    std::shared_ptr<const AccessTable> access;
    /// Why the access table ignores the model's `reads` and `Local`; empty if it follows them.
    std::string why_reads_are_ignored;
    bool remembers = false;
    int stretched = 0;             ///< A bit for each axis whose cells may differ in width.
    bool declares_active = false;  ///< Then the schema ends with the output `active_field`.
    int cell_fields = 0;           ///< They come first in the schema, scratch included.
    int own_fields = 0;            ///< Cell's and Medium's. The access table has no others.
    std::size_t model_size = 0, cell_size = 0, medium_size = 0;

    std::shared_ptr<void> (*copy)(const void* model) = nullptr;
    void (*assign)(void* to, const void* from) = nullptr;
    std::vector<const TableBytes*> (*tables)(const void* model) = nullptr;
    // Each is null if the model lacks it.
    std::function<void(void* model, const GridInfo& grid)> prepare;
    Generator medium = nullptr, initial = nullptr, initial_previous = nullptr;
    /// As `medium`, and it notes which members it reads. Null for a model too large to watch.
    void (*watched_medium)(const WatchedModel& model, const Spacetime& spacetime, const Box& box,
                           void* out) = nullptr;

    Kernels cpu, cuda;
    /// If it is there, it must be called before `cpu` is used, and compiles those kernels.
    std::function<void()> need_cpu_kernels;
    /// JSON: what the Python package's passes did, and the work that is left. Empty without them.
    std::string analysis;
    std::vector<CheckedKernel> checked_stages;
    CheckedGhost checked_ghost = nullptr;
    CheckedKernel checked_limit = nullptr;  ///< It gives `stable_dt` as a double.
    Derived output;
    Derived active;  ///< Without fields if the model has no such function.

    bool has_cuda_kernels() const { return !cuda.ways.empty(); }
    bool follows_reads() const { return why_reads_are_ignored.empty(); }
    bool has_active() const { return !active.fields.empty(); }
    bool chooses_dt() const { return checked_limit != nullptr; }
    int stage_count() const { return static_cast<int>(stages.size()); }
    /// How far one step reaches at most, whatever it reads and whatever the boundaries.
    int reach() const { return stencil.radius * stage_count(); }
    /// The last stage that writes a field of Cell, or -1.
    int last_writer(int field) const {
        int stage = stage_count() - 1;
        while (stage >= 0 && !has_field(stages[stage].written, field)) --stage;
        return stage;
    }
    /// Those that a fused pass stores.
    FieldMask changed_fields() const;

    // A *piece* is an array in memory. The fields of `stored` come first, and then the strips of
    // the layers. A field of a layer has no memory under its own number.
    int piece_count() const { return static_cast<int>(stored.size() + layers.strips().size()); }
    int field_of(int piece) const {
        return piece < std::ssize(stored) ? piece : layers.strips()[piece - stored.size()].field;
    }
    /// Those that hold a field of `stored`.
    std::vector<int> pieces_of(int field) const;
    bool is_layered(int field) const { return pieces_of(field)[0] != field; }

    /// For a field of the schema that is no output: its index in `stored`, and 1 for a previous
    /// level or else 0.
    std::pair<int, int> storage_of(int field) const;

    /// For an output of the schema: what computes it, and which of its fields it is.
    std::pair<const Derived&, int> source_of(int field) const;

    /// Makes `stored` and the schema's list from the members of Cell and Medium. The stages, the
    /// terms and the output must be there.
    void list_fields(std::vector<FieldInfo> cell, std::vector<FieldInfo> media, FieldMask scratch);
    /// Makes the access table, once the fields are there. If a read may be unlisted, the table
    /// allows every read, and no kernel that relies on the list may be added.
    void take_reads(const std::vector<DeclaredRead>& reads, FieldMask local,
                    std::optional<UnlistedRead> unlisted);
};

/// The type's name as its author wrote it.
std::string readable_name(const std::type_info& type);

}  // namespace halogen::detail
