// faulty_driver STATUS VERSION auto|cpu|cuda
//
// Claims resources twice, where CUDA answers with that status and driver version.

#include <cstdio>
#include <string>

#include <halogen/comm/mpi/environment.hpp>
#include <halogen/core/error.hpp>
#include <halogen/simulators/planning/resources/resources.hpp>

namespace {

int cuda_status = 0, cuda_version = 0;

}  // namespace

// The linker puts these in place of CUDA's own.
int device_count(int* count) asm("__wrap_cudaGetDeviceCount");
int device_count(int* count) {
    *count = 0;
    return cuda_status;
}
int driver_version(int* version) asm("__wrap_cudaDriverGetVersion");
int driver_version(int* version) {
    *version = cuda_version;
    return 0;
}

int main(int argc, char** argv) try {
    using halogen::Backend;
    const halogen::Environment mpi(argc, argv);
    cuda_status = std::stoi(argv[1]);
    cuda_version = std::stoi(argv[2]);
    const std::string name = argv[3];
    const halogen::Options options{.backend = name == "auto"  ? Backend::automatic
                                              : name == "cpu" ? Backend::cpu
                                                              : Backend::cuda};
    const halogen::detail::Communicator all(MPI_COMM_WORLD);
    for (int i = 0; i < 2; ++i)
        if (claim_resources(all, all.node(), options, true).backend != Backend::cpu) return 1;
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
}
