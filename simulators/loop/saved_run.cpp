#include <halogen/simulators/loop/saved_run.hpp>
#include <halogen/simulators/loop/saved_state.hpp>

namespace halogen {

Index SavedState::step() const { return saved_ ? saved_->record.step : 0; }
Index SavedState::bytes() const { return saved_ ? saved_->bytes : 0; }

namespace detail {

Saver::Saver(ModelFields& fields)
    : fields_(fields), memory_(std::make_shared<SavedMemory>(fields.domain().workspace.space())) {}

void Saver::note_media(const std::shared_ptr<SavedFields>& media) {
    media_ = media;
    media_version_ = fields_.media_version();
}

std::shared_ptr<SavedRun> Saver::save(const RunRecord& record, const ModelInstance& model) {
    const Schema& schema = fields_.schema();
    const std::vector<int> cells = schema.fields_with_any({FieldRole::cell, FieldRole::previous});
    Index bytes = 0;
    for (const int field : cells)
        for (const Box& region : fields_.regions(field))
            bytes += region.count() * schema.fields[field].components *
                     size_of(schema.fields[field].stored_type());
    std::shared_ptr<SavedFields> shared = media();
    if (!shared)
        shared =
            std::make_shared<SavedFields>(fields_, schema.fields_with(FieldRole::medium), memory_);
    note_media(shared);
    return std::make_shared<SavedRun>(
        SavedRun{record, model, memory_, std::make_shared<SavedFields>(fields_, cells, memory_),
                 shared, bytes});
}

void Saver::put_back(const SavedRun& saved) {
    if (saved.media != media()) saved.media->put_back(fields_);
    note_media(saved.media);
    saved.cells->put_back(fields_);
}

}  // namespace detail
}  // namespace halogen
