// SEG-Y, revisions 0 and 1 and what revision 2 keeps of them, through segyio.

#include <array>
#include <cmath>

#include <fmt/format.h>
#include <segyio/segy.h>

#include <halogen/io/folder/pending_file.hpp>
#include <halogen/io/input/formats/segy_gather.hpp>
#include <halogen/io/input/formats/shared_library.hpp>
#include <halogen/io/input/formats/stored_array.hpp>

namespace halogen::detail {
namespace {

using BinaryHeader = std::array<char, SEGY_BINARY_HEADER_SIZE>;
using TraceHeader = std::array<char, SEGY_TRACE_HEADER_SIZE>;

class SegyFile : public SharedLibrary {
public:
    HALOGEN_LOADED(segy_flush);
    HALOGEN_LOADED(segy_set_format);
    HALOGEN_LOADED(segy_binheader);
    HALOGEN_LOADED(segy_get_bfield);
    HALOGEN_LOADED(segy_get_field);
    HALOGEN_LOADED(segy_set_bfield);
    HALOGEN_LOADED(segy_set_field);
    HALOGEN_LOADED(segy_trace0);
    HALOGEN_LOADED(segy_traceheader);
    HALOGEN_LOADED(segy_readsubtr);
    HALOGEN_LOADED(segy_to_native);
    HALOGEN_LOADED(segy_from_native);
    HALOGEN_LOADED(segy_write_textheader);
    HALOGEN_LOADED(segy_write_binheader);
    HALOGEN_LOADED(segy_write_traceheader);
    HALOGEN_LOADED(segy_writetrace);

    SegyFile(const std::string& path, const char* mode)
        : SharedLibrary(HALOGEN_SEGYIO, path, "libsegyio-dev"),
          path_(path),
          file_(segy_open(path.c_str(), mode), segy_close) {
        check(file_ ? SEGY_OK : SEGY_FOPEN_ERROR);
    }

    operator segy_file*() const { return file_.get(); }

    void check(int status) const {
        if (status == SEGY_FREAD_ERROR) throw InputError(path_ + " is a truncated SEG-Y file");
        if (status == SEGY_FWRITE_ERROR) throw Error(std::generic_category().message(errno));
        if (status != SEGY_OK)
            throw InputError(fmt::format("{}: segyio failed with status {}", path_, status));
    }

    int field(const BinaryHeader& header, int which) const {
        int value = 0;
        check(segy_get_bfield(header.data(), which, &value));
        return value & 0xFFFF;
    }
    int field(const TraceHeader& header, int which) const {
        int value = 0;
        check(segy_get_field(header.data(), which, &value));
        return value;
    }

private:
    HALOGEN_LOADED(segy_open);
    HALOGEN_LOADED(segy_close);

    std::string path_;
    std::unique_ptr<segy_file, decltype(&::segy_close)> file_;
};

class SegyArray final : public StoredArray {
public:
    explicit SegyArray(const InputRequest& request)
        : StoredArray(request.path), file_(request.path, "rb") {
        refuse_any_dataset(request);
        const BinaryHeader header = inspect_format();
        // Before revision 1 the count of further text headers had no meaning, and may be blanks.
        const int count = file_.field(header, SEGY_BIN_EXT_HEADERS);
        trace0_ = count == 0x2020 || count == 0x4040
                      ? SEGY_TEXT_HEADER_SIZE + SEGY_BINARY_HEADER_SIZE
                      : file_.segy_trace0(header.data());
        if (trace0_ < SEGY_TEXT_HEADER_SIZE + SEGY_BINARY_HEADER_SIZE)
            refuse("does not say how many text headers it has");
        int samples = file_.field(header, SEGY_BIN_SAMPLES);
        if (samples == 0) samples = file_.field(header_of(0), SEGY_TR_SAMPLE_COUNT) & 0xFFFF;
        trace_bytes_ = samples * size_of(stored_);
        const Index bytes = file_bytes(request.path) - trace0_;
        const Index each = SEGY_TRACE_HEADER_SIZE + trace_bytes_, traces = bytes / each;
        if (samples == 0 || traces < 1 || traces > max_axis || bytes % each != 0)
            refuse(fmt::format(
                "is truncated, or its traces differ in length: {} bytes follow its headers, and a "
                "trace of {} samples takes {}",
                bytes, samples, each));

        inspect_lines(traces);
        if (axes.size() == 1 && request.dims == 3)
            refuse("has no regular inline and crossline numbers at bytes 189 and 193");
        axes.push_back({samples, "sample", axes.size() == 1 ? 'y' : 'z', false, samples});
        const double interval = file_.field(header, SEGY_BIN_INTERVAL) / 1000.;
        axes.back().space_evenly(file_.field(header_of(0), SEGY_TR_DELAY_REC_TIME), interval);
    }

    InputValues read(const Region& region) override {
        const bool is_cube = axes.size() == 3;
        const auto first = static_cast<int>(region.start.back());
        const auto samples = static_cast<int>(region.count.back());
        const Index count = product(region.count);
        std::vector<std::byte> bytes(count * size_of(stored_));
        std::byte* next = bytes.data();
        const Lengths traces(region.count.begin(), region.count.end() - 1);
        const Index row = is_cube ? axes[1].length : 1;
        for_each_offset(
            traces, {row, 1}, region.start[0] * row + (is_cube ? region.start[1] : 0),
            [&](Index trace) {
                if (is_cube && !is_in_place(trace))
                    refuse(fmt::format("has irregular inline or crossline numbers at trace {}",
                                       trace + 1));
                file_.check(file_.segy_readsubtr(file_, static_cast<int>(trace), first,
                                                 first + samples, 1, next, nullptr, trace0_,
                                                 trace_bytes_));
                next += Index{samples} * size_of(stored_);
            });
        file_.check(file_.segy_to_native(format_, count, bytes.data()));
        return widened(stored_, bytes.data(), count);
    }

private:
    using Lines = Vec<Index>;  ///< The crossline and the inline.

    BinaryHeader inspect_format() {
        BinaryHeader header{};
        file_.check(file_.segy_binheader(file_, header.data()));
        format_ = file_.field(header, SEGY_BIN_FORMAT);
        const bool is_little = format_ % 256 == 0;
        if (is_little) format_ /= 256;
        using enum ScalarType;
        constexpr std::array types{boolean, f32, i32, i16, boolean, f32, boolean, boolean, i8};
        if (format_ >= std::ssize(types) || types[format_] == boolean)
            refuse(fmt::format("has the sample format {}, and only 1, 2, 3, 5 and 8 can be read",
                               format_));
        stored_ = types[format_];
        type = format_ == SEGY_IBM_FLOAT_4_BYTE ? "IBM float" : type_name(stored_);
        file_.check(file_.segy_set_format(file_, format_ | (is_little ? SEGY_LSB : SEGY_MSB)));
        file_.check(file_.segy_binheader(file_, header.data()));
        return header;
    }

    TraceHeader header_of(Index trace) const {
        TraceHeader header{};
        file_.check(file_.segy_traceheader(file_, static_cast<int>(trace), header.data(), trace0_,
                                           trace_bytes_));
        return header;
    }

    Lines lines_of(Index trace) const {
        const TraceHeader header = header_of(trace);
        return {file_.field(header, SEGY_TR_CROSSLINE), file_.field(header, SEGY_TR_INLINE)};
    }

    bool is_in_place(Index trace) const {
        const Index slow = trace / axes[1].length, fast = trace % axes[1].length;
        return lines_of(trace) == Lines{first_.x + slow * slow_.x + fast * fast_.x,
                                        first_.y + slow * slow_.y + fast * fast_.y};
    }

    /// A cube is told by its first line and its last trace. The others are checked as they are
    /// read.
    void inspect_lines(Index traces) {
        axes = {{traces, "trace", 'x'}};
        if (traces < 2) return;
        axes[0].space_evenly(0, distance_to(1));
        first_ = lines_of(0);
        fast_ = lines_of(1) - first_;
        if ((fast_.x == 0) == (fast_.y == 0)) return;
        const int fast = fast_.x != 0 ? 0 : 1, slow = 1 - fast;
        if (lines_of(traces - 1)[slow] == first_[slow]) return;
        Index length = 2;
        while (lines_of(length)[slow] == first_[slow]) ++length;
        slow_[slow] = lines_of(length)[slow] - first_[slow];

        const std::array names{"crossline", "inline"};
        std::vector<InputAxis> section = std::exchange(
            axes, {{traces / length, names[slow], "xy"[slow]}, {length, names[fast], "xy"[fast]}});
        if (traces % length != 0 || !is_in_place(traces - 1)) {
            axes = std::move(section);
            warnings.push_back(
                label +
                " has several lines that make no full rectangle, so it is taken as one section");
            return;
        }
        for (const auto& [axis, step, next] :
             {std::tuple{&axes[0], slow_[slow], length}, {&axes[1], fast_[fast], 1}}) {
            axis->descends = step < 0;
            const double apart = distance_to(next),
                         far = apart * static_cast<double>(axis->length - 1);
            axis->space_evenly(step < 0 ? far : 0, step < 0 ? -apart : apart);
        }
    }

    /// From the first trace's midpoint.
    double distance_to(Index trace) const {
        const TraceHeader from = header_of(0), to = header_of(trace);
        const auto change = [&](int which) {
            return 1. * file_.field(to, which) - file_.field(from, which);
        };
        const double scale =
            static_cast<std::int16_t>(file_.field(from, SEGY_TR_SOURCE_GROUP_SCALAR));
        const double stored = std::hypot(change(SEGY_TR_CDP_X), change(SEGY_TR_CDP_Y));
        return scale < 0 ? stored / -scale : stored * std::max(scale, 1.);
    }

    SegyFile file_;
    int format_ = 0, trace_bytes_ = 0;
    long trace0_ = 0;
    ScalarType stored_{};
    Lines first_, fast_, slow_;  ///< The last two are steps.
};

/// The power of ten that keeps most digits of the coordinates, in the headers' way: a negative one
/// divides.
int coordinate_scalar(const std::vector<Point>& places) {
    double furthest = 0;
    for (const Point p : places)
        furthest = std::max({furthest, std::abs(p.x), std::abs(p.y), std::abs(p.z)});
    for (const int scalar : {-10000, -1000, -100, -10, 1, 10, 100, 1000, 10000})
        if ((scalar < 0 ? furthest * -scalar : furthest / scalar) < 2e9) return scalar;
    throw InputError("the probes' coordinates are too large for SEG-Y");
}

void write_segy_headers(const SegyFile& file, const Gathered& gather) {
    std::string text;
    for (std::size_t line = 1; line <= 40; ++line)
        text += fmt::format("C{:2} {:76.76}", line,
                            line == 39                          ? "SEG Y REV1"
                            : line == 40                        ? "END TEXTUAL HEADER"
                            : line <= gather.description.size() ? gather.description[line - 1]
                                                                : "");
    text.resize(SEGY_TEXT_HEADER_SIZE, ' ');
    file.check(file.segy_write_textheader(file, 0, text.c_str()));
    BinaryHeader header{};
    const auto traces = static_cast<int>(gather.places.size());
    for (const auto& [field, value] :
         {std::pair<int, int>{SEGY_BIN_TRACES, traces < 32768 ? traces : 0},
          {SEGY_BIN_INTERVAL, gather.microseconds},
          {SEGY_BIN_SAMPLES, gather.samples},
          {SEGY_BIN_FORMAT, SEGY_IEEE_FLOAT_4_BYTE},
          {SEGY_BIN_SORTING_CODE, 1},
          {SEGY_BIN_SEGY_REVISION, 0x100},
          {SEGY_BIN_TRACE_FLAG, 1}})
        file.check(file.segy_set_bfield(header.data(), field, value));
    file.check(file.segy_write_binheader(file, header.data()));
}

void write_segy_traces(const SegyFile& file, const Gathered& gather) {
    constexpr long trace0 = SEGY_TEXT_HEADER_SIZE + SEGY_BINARY_HEADER_SIZE;
    const int scalar = coordinate_scalar(gather.places), bytes = 4 * gather.samples;
    const auto stored = [&](double value) {
        return static_cast<int>(std::lround(scalar < 0 ? value * -scalar : value / scalar));
    };
    std::vector<float> samples(gather.samples);
    for (int trace = 0; trace < std::ssize(gather.places); ++trace) {
        const Point place = gather.places[trace];
        TraceHeader header{};
        for (const auto& [field, value] : {std::pair<int, int>{SEGY_TR_SEQ_LINE, trace + 1},
                                           {SEGY_TR_SEQ_FILE, trace + 1},
                                           {SEGY_TR_FIELD_RECORD, 1},
                                           {SEGY_TR_NUMBER_ORIG_FIELD, trace + 1},
                                           {SEGY_TR_TRACE_ID, 1},
                                           {SEGY_TR_RECV_GROUP_ELEV, stored(-place.z)},
                                           {SEGY_TR_ELEV_SCALAR, scalar},
                                           {SEGY_TR_SOURCE_GROUP_SCALAR, scalar},
                                           {SEGY_TR_GROUP_X, stored(place.x)},
                                           {SEGY_TR_GROUP_Y, stored(place.y)},
                                           {SEGY_TR_COORD_UNITS, 1},
                                           {SEGY_TR_DELAY_REC_TIME, gather.delay},
                                           {SEGY_TR_SAMPLE_COUNT, gather.samples},
                                           {SEGY_TR_SAMPLE_INTER, gather.microseconds}})
            file.check(file.segy_set_field(header.data(), field, value));
        file.check(file.segy_write_traceheader(file, trace, header.data(), trace0, bytes));
        gather.read(trace, samples.data());
        file.check(file.segy_from_native(SEGY_IEEE_FLOAT_4_BYTE, gather.samples, samples.data()));
        file.check(file.segy_writetrace(file, trace, samples.data(), trace0, bytes));
    }
}

}  // namespace

const InputFormat segy_format{"SEG-Y", open_as<SegyArray>};

void write_segy(const std::string& path, const Gathered& gather) {
    writing_to(path, nullptr, [&] {
        PendingFile pending(path);
        const SegyFile file(pending.path(), "r+b");
        file.check(file.segy_set_format(file, SEGY_IEEE_FLOAT_4_BYTE));
        write_segy_headers(file, gather);
        write_segy_traces(file, gather);
        file.check(file.segy_flush(file, false));
        pending.commit();
    });
}

}  // namespace halogen::detail
