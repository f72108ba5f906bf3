#pragma once

// A SEG-Y file and its headers, through segyio.

#include <array>

#include <boost/endian/conversion.hpp>
#include <fmt/format.h>
#include <segyio/segy.h>

#include <halogen/io/input/formats/shared_library.hpp>

namespace halogen::detail {

using BinaryHeader = std::array<char, SEGY_BINARY_HEADER_SIZE>;
using TraceHeader = std::array<char, SEGY_TRACE_HEADER_SIZE>;

/// The fields of revision 2, which segyio 1.8 does not know, by their first byte in the file.
enum RevisionTwoField {
    extended_samples = 3269,
    extended_interval = 3273,
    byte_order_mark = 3297,
    major_revision = 3501,
    minor_revision = 3502,
    extra_trace_headers = 3507,
    traces_in_file = 3513,
    first_trace_offset = 3521,
    trailer_records = 3529,
};

template <class T>
T field_of(const BinaryHeader& stored, RevisionTwoField field, bool is_little) {
    using namespace boost::endian;
    const auto* at = reinterpret_cast<const unsigned char*>(&stored[field - int{SEGY_BIN_JOB_ID}]);
    return is_little ? endian_load<T, sizeof(T), order::little>(at)
                     : endian_load<T, sizeof(T), order::big>(at);
}

template <class T>
void set_field_of(BinaryHeader& header, RevisionTwoField field, T value) {
    boost::endian::endian_store<T, sizeof(T), boost::endian::order::big>(
        reinterpret_cast<unsigned char*>(&header[field - int{SEGY_BIN_JOB_ID}]), value);
}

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

}  // namespace halogen::detail
