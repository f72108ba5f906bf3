#include <cmath>
#include <limits>

#include <halogen/io/folder/pending_file.hpp>
#include <halogen/io/input/formats/segy/file.hpp>
#include <halogen/io/input/formats/segy/gather.hpp>

namespace halogen::detail {
namespace {

/// A header's integer times its scalar is the value, but a negative scalar divides.
double scaled_for_header(double value, int scalar) {
    return std::round(scalar < 0 ? value * -scalar : value / scalar);
}

/// The scalar that keeps most digits of values up to `largest`, in integers up to `limit`.
int finest_scalar(double largest, double limit, const char* what) {
    for (const int scalar : {-10000, -1000, -100, -10, 1, 10, 100, 1000, 10000})
        if (scaled_for_header(largest, scalar) <= limit) return scalar;
    throw InputError(fmt::format("{} are too large for SEG-Y", what));
}

constexpr int most_in_two_bytes = 32767;

/// For an older field of two bytes, which says 0 where the value does not fit.
int in_two_bytes(double value) {
    return std::abs(value) <= most_in_two_bytes ? static_cast<int>(std::lround(value)) : 0;
}

bool fits_two_bytes(double value) {
    return std::abs(in_two_bytes(value) - value) <= 1e-6 * std::abs(value);
}

void write_segy_headers(const SegyFile& file, const Gathered& gather) {
    const bool is_second = !fits_two_bytes(gather.samples) || !fits_two_bytes(gather.microseconds);
    std::string text;
    for (std::size_t line = 1; line <= 40; ++line)
        text += fmt::format("C{:2} {:76.76}", line,
                            line == 39   ? (is_second ? "SEG-Y_REV2.0" : "SEG Y REV1")
                            : line == 40 ? "END TEXTUAL HEADER"
                            : line <= gather.description.size() ? gather.description[line - 1]
                                                                : "");
    text.resize(SEGY_TEXT_HEADER_SIZE, ' ');
    file.check(file.segy_write_textheader(file, 0, text.c_str()));
    BinaryHeader header{};
    for (const auto& [field, value] :
         {std::pair<int, int>{SEGY_BIN_TRACES,
                              in_two_bytes(static_cast<double>(gather.places.size()))},
          {SEGY_BIN_INTERVAL, in_two_bytes(gather.microseconds)},
          {SEGY_BIN_SAMPLES, in_two_bytes(gather.samples)},
          {SEGY_BIN_FORMAT, SEGY_IEEE_FLOAT_4_BYTE},
          {SEGY_BIN_SORTING_CODE, 1},
          {SEGY_BIN_SEGY_REVISION, is_second ? 0x200 : 0x100},
          {SEGY_BIN_TRACE_FLAG, 1}})
        file.check(file.segy_set_bfield(header.data(), field, value));
    if (is_second) {
        set_field_of<std::int32_t>(header, extended_samples, gather.samples);
        set_field_of<double>(header, extended_interval, gather.microseconds);
        set_field_of<std::int32_t>(header, byte_order_mark, 0x01020304);
    }
    file.check(file.segy_write_binheader(file, header.data()));
}

void write_segy_traces(const SegyFile& file, const Gathered& gather) {
    constexpr long trace0 = SEGY_TEXT_HEADER_SIZE + SEGY_BINARY_HEADER_SIZE;
    double furthest = 0;
    for (const Point p : gather.places)
        furthest = std::max({furthest, std::abs(p.x), std::abs(p.y), std::abs(p.z)});
    const int scalar = finest_scalar(furthest, 2e9, "the probes' coordinates");
    const int time_scalar =
        fits_two_bytes(gather.delay)
            ? 1
            : finest_scalar(std::abs(gather.delay), most_in_two_bytes, "the times");
    const int bytes = 4 * gather.samples;
    const auto stored = [&](double value) {
        return static_cast<int>(scaled_for_header(value, scalar));
    };
    std::vector<float> samples(gather.samples);
    for (int trace = 0; trace < std::ssize(gather.places); ++trace) {
        const Point place = gather.places[trace];
        TraceHeader header{};
        for (const auto& [field, value] :
             {std::pair<int, int>{SEGY_TR_SEQ_LINE, trace + 1},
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
              {SEGY_TR_DELAY_REC_TIME, in_two_bytes(scaled_for_header(gather.delay, time_scalar))},
              {SEGY_TR_SCALAR_TRACE_HEADER, time_scalar},
              {SEGY_TR_SAMPLE_COUNT, in_two_bytes(gather.samples)},
              {SEGY_TR_SAMPLE_INTER, in_two_bytes(gather.microseconds)}})
            file.check(file.segy_set_field(header.data(), field, value));
        file.check(file.segy_write_traceheader(file, trace, header.data(), trace0, bytes));
        gather.read(trace, samples.data());
        file.check(file.segy_from_native(SEGY_IEEE_FLOAT_4_BYTE, gather.samples, samples.data()));
        file.check(file.segy_writetrace(file, trace, samples.data(), trace0, bytes));
    }
}

}  // namespace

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
