#pragma once

namespace test {

/// While it lives, and if it `holds`, this process cannot open another's device memory.
class NoIpc {
public:
    explicit NoIpc(bool holds) { is_on = holds; }
    NoIpc(const NoIpc&) = delete;
    NoIpc& operator=(const NoIpc&) = delete;
    ~NoIpc() { is_on = false; }

    static inline bool is_on = false;
};

}  // namespace test
