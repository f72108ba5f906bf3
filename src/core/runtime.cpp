#include <atomic>

#include <halogen/core/runtime.hpp>

#define HALOGEN_DETAIL_TEXT(name) #name
// The dynamic linker binds all uses of a "unique" symbol to one definition, also in objects that
// were opened with RTLD_LOCAL. clang has no other way to declare one.
// clang-format off
#define HALOGEN_DETAIL_UNIQUE_POINTER(name)                       \
    asm(".pushsection .bss\n"                                     \
        ".type " HALOGEN_DETAIL_TEXT(name) ", %gnu_unique_object\n" \
        ".size " HALOGEN_DETAIL_TEXT(name) ", 8\n"                \
        ".balign 8\n"                                             \
        HALOGEN_DETAIL_TEXT(name) ": .zero 8\n"                   \
        ".popsection")
// clang-format on

// The name has the version in it, since the parts of two versions differ.
HALOGEN_DETAIL_UNIQUE_POINTER(HALOGEN_DETAIL_RUNTIME);
extern "C" __attribute__((visibility("default"))) std::atomic<halogen::detail::Runtime*>
    HALOGEN_DETAIL_RUNTIME;

namespace halogen::detail {

Runtime& Runtime::instance() {
    Runtime* found = HALOGEN_DETAIL_RUNTIME;
    if (found != nullptr) return *found;
    std::unique_ptr<Runtime> made(new Runtime);
    return HALOGEN_DETAIL_RUNTIME.compare_exchange_strong(found, made.get()) ? *made.release()
                                                                             : *found;
}

}  // namespace halogen::detail
