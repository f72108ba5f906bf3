#include <cstdarg>
#include <memory>
#include <mutex>

#include <halogen/core/runtime.hpp>
#include <halogen/io/input/cf/units.hpp>
#include <halogen/io/input/formats/shared_library.hpp>

namespace halogen::detail {

/// UDUNITS-2 with its database. The declarations follow udunits2.h, so a build needs no header.
class Udunits : SharedLibrary {
public:
    Udunits()
        : SharedLibrary("libudunits2.so.0", "reading the units of a file's coordinates",
                        "UDUNITS-2 (on Debian and Ubuntu, install libudunits2-0)") {}

    std::optional<double> ratio(const std::string& from, const std::string& to) {
        const std::scoped_lock lock(mutex_);
        const std::shared_ptr<void> silence(
            nullptr, [this, usual = ut_set_error_message_handler(ut_ignore)](void* /*none*/) {
                ut_set_error_message_handler(usual);
            });
        if (system_ == nullptr) system_ = ut_read_xml(nullptr);
        if (system_ == nullptr)
            throw InputError("UDUNITS-2 cannot read its database: set UDUNITS2_XML_PATH");
        const Owned source(ut_parse(system_, from.c_str(), utf8), ut_free);
        const Owned target(ut_parse(system_, to.c_str(), utf8), ut_free);
        if (!source || !target) return std::nullopt;
        const Owned converter(ut_get_converter(source.get(), target.get()), cv_free);
        // It also converts between reciprocal units, and between units with different zeros.
        if (!converter || cv_convert_double(converter.get(), 0) != 0) return std::nullopt;
        return cv_convert_double(converter.get(), 1);
    }

private:
    using Owned = std::unique_ptr<void, void (*)(void*)>;
    using Handler = int(const char*, va_list);
    static constexpr int utf8 = 2;

    HALOGEN_IMPORTED(ut_ignore, Handler);
    HALOGEN_IMPORTED(ut_set_error_message_handler, Handler*(Handler*));
    HALOGEN_IMPORTED(ut_read_xml, void*(const char*));
    HALOGEN_IMPORTED(ut_parse, void*(const void*, const char*, int));
    HALOGEN_IMPORTED(ut_free, void(void*));
    HALOGEN_IMPORTED(ut_get_converter, void*(void*, void*));
    HALOGEN_IMPORTED(cv_convert_double, double(const void*, double));
    HALOGEN_IMPORTED(cv_free, void(void*));

    std::mutex mutex_;  ///< The library is not thread-safe.
    void* system_ = nullptr;
};

std::optional<double> unit_ratio(const std::string& from, const std::string& to) {
    return from == to ? 1 : process_wide<Udunits>().ratio(from, to);
}

}  // namespace halogen::detail
