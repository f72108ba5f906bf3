// A program that has nothing of Halogen itself, as Python has not, and opens two models.

#include <cstdio>

#include "plugin.hpp"

int main() {
    test::Plugin &one = test::open_plugin(PLUGIN_1), &two = test::open_plugin(PLUGIN_2);
    const bool apart = one.own_static() != two.own_static();
    const bool shared =
        one.runtime() == two.runtime() && one.writer_thread() == two.writer_thread();
    std::printf("two copies of the libraries: %d; one runtime: %d\n", apart, shared);
    return apart && shared ? 0 : 1;
}
