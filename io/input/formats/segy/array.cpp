// Reads SEG-Y, revisions 0 to 2.

#include <cmath>

#include <halogen/io/input/formats/segy/file.hpp>
#include <halogen/io/input/formats/stored_array.hpp>

namespace halogen::detail {
namespace {

/// What revision 2 adds to the binary header. A zero leaves it to the older fields.
struct RevisionTwo {
    RevisionTwo(const BinaryHeader& stored, bool is_little) {
        if (field_of<std::uint8_t>(stored, major_revision, is_little) != 2) return;
        samples = field_of<std::int32_t>(stored, extended_samples, is_little);
        interval = field_of<double>(stored, extended_interval, is_little);
        // Revision 2.1 has given half of this field to another.
        extra_headers = field_of<std::uint8_t>(stored, minor_revision, is_little) == 0
                            ? field_of<std::uint32_t>(stored, extra_trace_headers, is_little)
                            : field_of<std::uint16_t>(stored, extra_trace_headers, is_little);
        traces = field_of<std::int64_t>(stored, traces_in_file, is_little);
        first_trace = field_of<std::int64_t>(stored, first_trace_offset, is_little);
        trailers = field_of<std::int32_t>(stored, trailer_records, is_little);
    }

    Index samples = 0, extra_headers = 0, traces = 0, first_trace = 0;
    Index trailers = 0;  ///< Text records after the traces; -1 if their number is not known.
    double interval = 0;
};

class SegyArray final : public StoredArray {
public:
    explicit SegyArray(const InputRequest& request)
        : StoredArray(request.path), file_(request.path, "rb") {
        refuse_any_dataset(request);
        BinaryHeader stored{}, header{};
        file_.check(file_.segy_binheader(file_, stored.data()));
        const RevisionTwo newer(stored, inspect_format(stored));
        // Now that segyio knows the byte order, it turns the fields that it knows.
        file_.check(file_.segy_binheader(file_, header.data()));

        trace0_ = newer.first_trace != 0 ? newer.first_trace : end_of_text(header);
        if (trace0_ < SEGY_TEXT_HEADER_SIZE + SEGY_BINARY_HEADER_SIZE)
            refuse("does not say how many text headers it has");
        Index samples = newer.samples != 0 ? newer.samples : file_.field(header, SEGY_BIN_SAMPLES);
        if (samples == 0) samples = file_.field(header_of(0), SEGY_TR_SAMPLE_COUNT) & 0xFFFF;
        inspect_lines(count_traces(file_bytes(request.path) - trace0_, samples, newer));
        if (axes.size() == 1 && request.dims == 3)
            refuse("has no regular inline and crossline numbers at bytes 189 and 193");
        axes.push_back({samples, "sample", axes.size() == 1 ? 'y' : 'z', false, samples});
        const double interval =
            newer.interval > 0 ? newer.interval : file_.field(header, SEGY_BIN_INTERVAL);
        axes.back().space_evenly(file_.field(header_of(0), SEGY_TR_DELAY_REC_TIME),
                                 interval / 1000);
        if (const int system = file_.field(header, SEGY_BIN_MEASUREMENT_SYSTEM);
            system == 1 || system == 2)
            for (InputAxis& axis : axes) axis.units = system == 1 ? "m" : "ft";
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
                                                 first + samples, 1, next, nullptr,
                                                 trace0_ + extra_bytes_, trace_bytes_));
                next += Index{samples} * size_of(stored_);
            });
        file_.check(file_.segy_to_native(format_, count, bytes.data()));
        return widened(stored_, bytes.data(), count);
    }

private:
    using Lines = Vec<Index>;  ///< The crossline and the inline.

    /// Returns whether the file is little-endian.
    bool inspect_format(const BinaryHeader& header) {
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
        return is_little;
    }

    long end_of_text(const BinaryHeader& header) const {
        // Before revision 1 the count of further text headers had no meaning, and may be blanks.
        const int count = file_.field(header, SEGY_BIN_EXT_HEADERS);
        return count == 0x2020 || count == 0x4040 ? SEGY_TEXT_HEADER_SIZE + SEGY_BINARY_HEADER_SIZE
                                                  : file_.segy_trace0(header.data());
    }

    /// Also notes how they lie in the `bytes` that follow the file's headers.
    Index count_traces(Index bytes, Index samples, const RevisionTwo& newer) {
        const Index extra = SEGY_TRACE_HEADER_SIZE * newer.extra_headers;
        const Index each =
            SEGY_TRACE_HEADER_SIZE + extra + std::max<Index>(samples, 0) * size_of(stored_);
        bytes -= SEGY_TEXT_HEADER_SIZE * std::max<Index>(newer.trailers, 0);
        const Index traces = newer.traces != 0 ? newer.traces : bytes / each;
        if (samples < 1 || each > std::numeric_limits<int>::max() || traces < 1 ||
            traces > std::min<Index>(max_axis, bytes / each) ||
            (traces * each != bytes && (newer.trailers >= 0 || newer.traces == 0)))
            refuse(fmt::format(
                "is truncated, or its traces differ in length: {} bytes follow its headers, and a "
                "trace of {} samples takes {}{}",
                bytes, samples, each, extra > 0 ? " with the extra headers of revision 2" : ""));
        extra_bytes_ = static_cast<int>(extra);
        trace_bytes_ = static_cast<int>(each - SEGY_TRACE_HEADER_SIZE);
        return traces;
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

    /// Finds whether the traces form a cube, from the first line and the last trace. The others are
    /// checked as they are read.
    void inspect_lines(Index traces) {
        axes = {{traces, "trace", 'x'}};
        if (traces < 2) return;
        axes[0].space_evenly(0, trace_spacing(1, traces));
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
            remark = "a section across several lines";
            return;
        }
        for (const auto& [axis, step, next] :
             {std::tuple{&axes[0], slow_[slow], length}, {&axes[1], fast_[fast], 1}}) {
            axis->descends = step < 0;
            const double apart = trace_spacing(next, axis->length),
                         far = apart * static_cast<double>(axis->length - 1);
            axis->space_evenly(step < 0 ? far : 0, step < 0 ? -apart : apart);
        }
    }

    /// Between the midpoints of `count` traces that lie `step` apart in the file. It is 0 unless
    /// the first two agree with the whole row, and are given as lengths.
    double trace_spacing(Index step, Index count) const {
        const TraceHeader first = header_of(0);
        const auto distance_to = [&](Index trace) {
            const TraceHeader to = header_of(trace);
            return std::hypot(
                1. * file_.field(to, SEGY_TR_CDP_X) - file_.field(first, SEGY_TR_CDP_X),
                1. * file_.field(to, SEGY_TR_CDP_Y) - file_.field(first, SEGY_TR_CDP_Y));
        };
        const double mean = distance_to(step * (count - 1)) / static_cast<double>(count - 1);
        constexpr double rounding = 1.5;  // Both coordinates are stored as integers.
        if (file_.field(first, SEGY_TR_COORD_UNITS) > 1 ||
            std::abs(distance_to(step) - mean) > rounding)
            return 0;
        const double scale =
            static_cast<std::int16_t>(file_.field(first, SEGY_TR_SOURCE_GROUP_SCALAR));
        return scale < 0 ? mean / -scale : mean * std::max(scale, 1.);
    }

    SegyFile file_;
    int format_ = 0;
    int trace_bytes_ = 0, extra_bytes_ = 0;  ///< After a trace's first header; and of its others.
    long trace0_ = 0;
    ScalarType stored_{};
    Lines first_, fast_, slow_;  ///< The last two are steps.
};

}  // namespace

const InputFormat segy_format{"SEG-Y", open_as<SegyArray>};

}  // namespace halogen::detail
