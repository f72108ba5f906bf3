#include <cmath>
#include <cstring>
#include <map>

#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/core/records.hpp>
#include <halogen/core/text.hpp>
#include <halogen/simulators/model/access_table.hpp>
#include <halogen/simulators/stepping/reference/reference_stepper.hpp>

namespace halogen::detail {
namespace {

int mirrored(int i, int size) { return i < 0 ? -1 - i : size - 1 - (i - size); }

void negate(std::byte* number, ScalarType type) {
    number[std::endian::native == std::endian::little ? size_of(type) - 1 : 0] ^= std::byte{0x80};
}

/// In the number's own precision, which for a Half is a float's. Zero leaves all bits as they are.
void add_to(Scalar& number, double amount) {
    if (amount == 0) return;
    const double wide = static_cast<double>(number.value()) + amount;
    const float narrow = static_cast<float>(number.value()) + static_cast<float>(amount);
    const Half half = narrow;
    number = number.type == ScalarType::f64   ? Scalar::at(number.type, &wide)
             : number.type == ScalarType::f32 ? Scalar::at(number.type, &narrow)
                                              : Scalar::at(number.type, &half);
}

}  // namespace

/// The reads of one call of `update`, `output` or `boundary`.
class ReferenceStepper::Reads final : public CheckedReads {
public:
    /// A ghost reads along its axis only, and `note_inside` has checked how far.
    Reads(const ReferenceStepper& stepper, Coord position, int stage, bool of_ghost,
          const ReadFilter* filter = nullptr)
        : stepper_(stepper),
          position_(position),
          stage_(stage),
          of_ghost_(of_ghost),
          filter_(filter) {}

    void cell(Coord offset, void* out) const override {
        stepper_.cell_at(checked(offset), stage_, out);
        stepper_.clear_outside_layers(position_ + offset, out);
        apply_filter(true, offset, out);
    }

    void medium(Coord offset, void* out) const override {
        stepper_.medium_at(checked(offset), out);
        apply_filter(false, offset, out);
    }

    void previous(void* out) const override {
        stepper_.fetch(stepper_.previous_, stepper_.type().cell_size, position_, out);
        stepper_.clear_outside_layers(position_, out);
    }

    void note_draw(int kind) const override {
        if (std::exchange(drawn_[kind], true))
            fail(
                fmt::format("calls n.{0}() twice, and gets one number twice: number the draws, as "
                            "in n.{0}(0) and n.{0}(1)",
                            kind == 0 ? "random" : "normal"));
    }

    void note_own(Coord offset) const override {
        if (offset != Coord{})
            fail(fmt::format("reads the offset {} in stable_dt, which sees only its own cell",
                             position_text(offset, stencil().dims)));
    }

    void note_inside(int k) const override {
        if (k < 0 || k > stencil().radius)
            fail(fmt::format("reads ghost.inside({}), outside its stencil {}", k, stencil_name()));
    }

private:
    void apply_filter(bool of_cell, Coord offset, void* out) const {
        if (filter_ == nullptr) return;
        for (const StructNumber& number : stepper_.numbers_) {
            if (stepper_.is_of_cell(number) != of_cell) continue;
            std::byte* place = static_cast<std::byte*>(out) + number.place;
            Scalar value = Scalar::at(number.type, place);
            (*filter_)(number, offset, value);
            std::memcpy(place, value.bytes, size_of(number.type));
        }
    }

    const Stencil& stencil() const { return stepper_.type().stencil; }

    std::string stencil_name() const {
        return fmt::format("{}<{}>({})", stencil().diagonals ? "box" : "star", stencil().dims,
                           stencil().radius);
    }

    Coord checked(Coord offset) const {
        if (!of_ghost_ && !stencil().contains(offset))
            fail(fmt::format("reads the offset {}, outside its stencil {}",
                             position_text(offset, stencil().dims), stencil_name()));
        return position_ + offset;
    }

    [[noreturn]] void fail(const std::string& what) const {
        throw Error(fmt::format("at cell {} in step {}, {} {}",
                                position_text(position_, stencil().dims), stepper_.step_,
                                stepper_.type().schema.model, what));
    }

    const ReferenceStepper& stepper_;
    Coord position_;
    int stage_;
    bool of_ghost_;
    const ReadFilter* filter_;
    mutable bool drawn_[2]{};
};

ReferenceStepper::ReferenceStepper(const ModelInstance& model, const Spacetime& spacetime,
                                   const Boundaries& boundaries, const Box& window, Index step)
    : model_(model),
      spacetime_(spacetime),
      boundaries_(boundaries),
      window_(window),
      step_(step),
      cells_(window.count() * type().cell_size),
      previous_(cells_),
      media_(window.count() * type().medium_size) {
    for (int field = 0; field < type().own_fields; ++field) {
        const FieldInfo& info = type().stored[field];
        for (int i = 0; i < info.components; ++i)
            numbers_.push_back(
                {field, i, info.stored_type(),
                 info.member_offset + static_cast<std::size_t>(i) * size_of(info.stored_type())});
    }
}

void ReferenceStepper::initialise(const std::vector<GivenField>& given) {
    const auto generate = [&](ModelType::Generator generator, const void* media, Records& out) {
        if (generator != nullptr) generator(model_.data(), spacetime_, window_, media, out.data());
    };
    const auto take_given = [&](FieldRole role) {
        for (const auto& [field, values] : given)
            if (type().schema.fields[field].role == role) set_values(field, values);
    };
    generate(type().medium, nullptr, media_);
    take_given(FieldRole::medium);
    generate(type().initial, media_.data(), cells_);
    take_given(FieldRole::cell);
    previous_ = cells_;
    generate(type().initial_previous, media_.data(), previous_);
}

void ReferenceStepper::fetch(const Records& records, std::size_t size, Coord position,
                             void* out) const {
    for (int axis = 0; axis < 3; ++axis)
        position[axis] = std::clamp(position[axis], window_.low[axis], window_.high[axis] - 1);
    std::memcpy(out, &records[index_in(window_, position) * size], size);
}

void ReferenceStepper::clear_outside_layers(Coord position, void* cell) const {
    const Coord size = spacetime_.geometry.size;
    for (const LayerRule& layer : type().layers.rules()) {
        bool within = false;
        for (int face = 0; face < 6; ++face) {
            const int axis = face / 2;
            const int depth = face % 2 == 0 ? position[axis] : size[axis] - 1 - position[axis];
            within = within || (layer.has_face(face) && depth < layer.width &&
                                boundaries_[axis][face % 2].kind != BoundaryKind::periodic);
        }
        if (within && spacetime_.inside.contains(position)) continue;
        for (const StructNumber& number : numbers_)
            if (is_of_cell(number) && has_field(layer.fields, number.field))
                std::memset(static_cast<std::byte*>(cell) + number.place, 0, size_of(number.type));
    }
}

// The last axis's rule is the outermost: it applies to the result of those before it.
void ReferenceStepper::cell_at(Coord position, int stage, void* out) const {
    position = spacetime_.wrapped(position);
    for (int axis = spacetime_.geometry.dims - 1; axis >= 0; --axis) {
        const int size = spacetime_.geometry.size[axis];
        if (position[axis] >= 0 && position[axis] < size) continue;
        const int side = position[axis] < 0 ? 0 : 1;
        if (!boundaries_.is_plain(2 * axis + side))
            return ghost_by_numbers(position, 2 * axis + side, stage, out);
        const Boundary& rule = boundaries_[axis][side];
        if (rule.reflects()) {
            position[axis] = mirrored(position[axis], size);
            cell_at(position, stage, out);
            for (const StructNumber& number : numbers_)
                if (rule.kind == BoundaryKind::antimirror && is_of_cell(number))
                    negate(static_cast<std::byte*>(out) + number.place, number.type);
            return;
        }
        if (rule.kind == BoundaryKind::model)
            return type().checked_ghost(model_.data(), Place(spacetime_, position, step_),
                                        Reads(*this, position, stage, true),
                                        static_cast<Face>(2 * axis + side), stage, out);
        for (const StructNumber& number : numbers_)
            if (is_of_cell(number))
                std::memcpy(static_cast<std::byte*>(out) + number.place,
                            Scalar::convert(number.type, rule.value)->bytes, size_of(number.type));
        return;
    }
    fetch(cells_, type().cell_size, position, out);
}

// The image of a value lies as far inside the face as the value lies outside it.
void ReferenceStepper::ghost_by_numbers(Coord position, int face, int stage, void* out) const {
    const Geometry& grid = spacetime_.geometry;
    const int axis = face / 2, size = grid.size[axis], i = position[axis];
    if (boundaries_.has_model(face))
        type().checked_ghost(model_.data(), Place(spacetime_, position, step_),
                             Reads(*this, position, stage, true), static_cast<Face>(face), stage,
                             out);
    Records image(type().cell_size);
    int fetched = -1;
    for (const StructNumber& number : numbers_) {
        const FieldInfo& field = type().stored[number.field];
        const Boundary rule = boundaries_.of(field.name, number.component, face);
        if (!is_of_cell(number) || rule.kind == BoundaryKind::model) continue;
        const double stagger = rule.is_on_face() ? field.stagger[axis] : 0;
        const int own_image = mirrored(i, size) - static_cast<int>(2 * stagger);
        Scalar ghost = *Scalar::convert(number.type, rule.value);
        if (rule.kind != BoundaryKind::fixed &&
            (rule.kind != BoundaryKind::value || own_image != i)) {
            Coord inside = position;
            const int j = inside[axis] = std::clamp(own_image, 0, size - 1);
            if (std::exchange(fetched, j) != j) cell_at(inside, stage, image.data());
            ghost = Scalar::at(number.type, &image[number.place]);
            if (rule.kind == BoundaryKind::antimirror || rule.kind == BoundaryKind::value)
                negate(ghost.bytes, number.type);
            add_to(ghost, rule.value * (rule.kind == BoundaryKind::value
                                            ? 2
                                            : distance_of_values(grid, axis, std::min(i, j),
                                                                 std::max(i, j), stagger)));
        }
        std::memcpy(static_cast<std::byte*>(out) + number.place, ghost.bytes, size_of(number.type));
    }
}

// The cells whose values lie on a face of the kind `value`.
void ReferenceStepper::hold(int stage) {
    const Geometry& grid = spacetime_.geometry;
    for (const StructNumber& number : numbers_) {
        if (!is_of_cell(number) || !type().access->writes(stage, number.field) ||
            type().is_layered(number.field))
            continue;
        const FieldInfo& field = type().stored[number.field];
        for (int face = 0; face < 2 * grid.dims; ++face) {
            const Boundary rule = boundaries_.of(field.name, number.component, face);
            if (rule.kind != BoundaryKind::value) continue;
            const int axis = face / 2, place = face % 2 * grid.size[axis];
            const Scalar value = *Scalar::convert(number.type, rule.value);
            for_each_cell(window_, [&](Coord cell) {
                if (cell[axis] + 0.5 + field.stagger[axis] == place)
                    std::memcpy(&cells_[index_in(window_, cell) * type().cell_size + number.place],
                                value.bytes, size_of(number.type));
            });
        }
    }
}

void ReferenceStepper::medium_at(Coord position, void* out) const {
    position = spacetime_.wrapped(position);
    for (int axis = 0; axis < 3; ++axis) {
        const int size = spacetime_.geometry.size[axis];
        while (position[axis] < 0 || position[axis] >= size)
            position[axis] = mirrored(position[axis], size);
    }
    fetch(media_, type().medium_size, position, out);
}

ReferenceStepper::Records ReferenceStepper::apply(CheckedKernel kernel, const void* function,
                                                  int stage, std::size_t size) const {
    Records results(window_.count() * size);
    for_each_cell(window_, [&](Coord position) {
        kernel(model_.data(), function, Place(spacetime_, position, step_),
               Reads(*this, position, stage, false), &results[index_in(window_, position) * size]);
    });
    return results;
}

std::vector<std::byte> ReferenceStepper::update_cell(Coord position, int stage,
                                                     const ReadFilter& filter) const {
    Records result(type().cell_size);
    type().checked_stages[stage](model_.data(), nullptr, Place(spacetime_, position, step_),
                                 Reads(*this, position, stage, false, &filter), result.data());
    return result;
}

Scalar ReferenceStepper::number_at(const StructNumber& number, Coord position) const {
    const std::size_t size = is_of_cell(number) ? type().cell_size : type().medium_size;
    const Records& records = is_of_cell(number) ? cells_ : media_;
    return Scalar::at(number.type, &records[index_in(window_, position) * size + number.place]);
}

// What the stage does not write keeps its value.
void ReferenceStepper::run_stage(int stage) {
    const AccessTable& access = *type().access;
    const std::size_t size = type().cell_size;
    Records next = apply(type().checked_stages[stage], nullptr, stage, size);
    for (const StructNumber& number : numbers_)
        if (is_of_cell(number) && !access.writes(stage, number.field))
            for (std::size_t at = number.place; at < next.size(); at += size)
                std::memcpy(&next[at], &cells_[at], size_of(number.type));
    cells_ = std::move(next);
}

// Each cell gets the sum of its shares, by point and then by term, rounded once.
void ReferenceStepper::add(const Source& source) {
    const FieldInfo& info = type().schema.fields[source.field];
    const auto [first, end] = steps_of(source, type().schema);
    if (step_ < first || step_ >= end) return;
    const PointWeights weights(
        {.geometry = spacetime_.geometry, .clock = {}, .boundaries = boundaries_}, info,
        source.points, source.options.interpolation, "point");
    const int size = size_of(info.type);
    std::map<Index, double> sums;  // By cell and component.
    const std::byte* sample =
        source.samples.data() + (step_ - first) * weights.points() * info.cell_bytes();
    for (Index point = 0; point < weights.points(); ++point)
        for (int i = 0; i < info.components; ++i, sample += size)
            weights.for_each_term(point, [&](int term, Coord cell) {
                sums.try_emplace(index_in(window_, cell) * info.components + i, -0.)
                    .first->second += weights.table().weight(point, term) *
                                      static_cast<double>(Scalar::at(info.type, sample).value());
            });
    std::vector<std::byte> numbers =
        values_in(info, cells_.data(), type().cell_size, window_.count());
    for (const auto& [number, sum] : sums) {
        if (info.type == ScalarType::f64)
            reinterpret_cast<double*>(numbers.data())[number] += sum;
        else
            reinterpret_cast<float*>(numbers.data())[number] += static_cast<float>(sum);
    }
    set_values(source.field, numbers);
}

std::vector<std::byte> ReferenceStepper::values_at(int field, const PointWeights& weights) const {
    const FieldInfo& info = type().schema.fields[field];
    const std::vector<std::byte> all = values(field);
    const int size = size_of(info.type);
    std::vector<std::byte> found;
    for (Index point = 0; point < weights.points(); ++point) {
        for (int i = 0; i < info.components; ++i) {
            Scalar value;
            std::map<int, double> terms;
            weights.for_each_term(point, [&](int term, Coord cell) {
                value = Scalar::at(info.type,
                                   &all[(index_in(window_, cell) * info.components + i) * size]);
                terms[term] = static_cast<double>(value.value());
            });
            const double sum = weights.table().sum(point, [&](int term) { return terms.at(term); });
            const auto narrow = static_cast<float>(sum);
            if (weights.table().terms() > 1)
                value = Scalar::at(info.type, size == 8 ? static_cast<const void*>(&sum) : &narrow);
            found.insert(found.end(), value.bytes, value.bytes + size);
        }
    }
    weights.add_constants(info, found.data());
    return found;
}

// Where no cell gives a limit that can be taken, dt stays.
void ReferenceStepper::choose_dt() {
    const Records limits = apply(type().checked_limit, nullptr, 0, sizeof(double));
    double least = HUGE_VAL;
    for (std::size_t at = 0; at < limits.size(); at += sizeof(double))
        least =
            std::min(least, static_cast<double>(Scalar::at(ScalarType::f64, &limits[at]).value()));
    Clock& clock = spacetime_.clock;
    if (least > 0 && least < HUGE_VAL && least != clock.dt)
        clock = {least, step_, clock.time_at(step_)};
}

void ReferenceStepper::advance(const std::function<void(int)>& before_stage) {
    if (type().chooses_dt()) choose_dt();
    Records start = cells_;
    for (int stage = 0; stage < type().stage_count(); ++stage) {
        if (before_stage) before_stage(stage);
        run_stage(stage);
        for (const Source& source : sources_)
            if (type().last_writer(source.field) == stage) add(source);
        hold(stage);
    }
    previous_ = std::move(start);
    ++step_;
}

std::vector<std::byte> ReferenceStepper::evaluate(const Derived& derived,
                                                  const void* function) const {
    return apply(derived.checked, function, 0, derived.size);
}

std::vector<std::byte> ReferenceStepper::values(int field) const {
    const FieldInfo& info = type().schema.fields[field];
    Records records = info.role == FieldRole::output
                          ? evaluate(type().source_of(field).first, nullptr)
                      : info.role == FieldRole::medium   ? media_
                      : info.role == FieldRole::previous ? previous_
                                                         : cells_;
    const std::size_t cells = window_.count(), size = records.size() / cells;
    if (info.role == FieldRole::cell || info.role == FieldRole::previous)
        for_each_cell(window_, [&](Coord position) {
            clear_outside_layers(position, &records[index_in(window_, position) * size]);
        });
    return values_in(info, records.data(), size, cells);
}

void ReferenceStepper::set_values(int field, const std::vector<std::byte>& values) {
    const FieldInfo& info = type().schema.fields[field];
    Records& records = info.role == FieldRole::medium     ? media_
                       : info.role == FieldRole::previous ? previous_
                                                          : cells_;
    put_values(info, records.data(), records.size() / window_.count(), values);
}

}  // namespace halogen::detail
