// windtunnel in single precision, which shows what Half costs.

#include "../../examples/windtunnel.hpp"

int main(int argc, char** argv) { return halogen::run<WindTunnel<float>>(argc, argv); }
