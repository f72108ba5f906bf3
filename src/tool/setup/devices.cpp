#include <thread>

#include <fmt/format.h>
#include <hdf5.h>

#include <halogen/comm/mpi/communicator.hpp>

#include "commands.hpp"
#include "reports.hpp"
#include "terminal.hpp"
#include "toolchain.hpp"

namespace halogen::tool {
namespace {

std::string cuda_version(int code) {
    return code == 0 ? "" : fmt::format("{}.{}", code / 1000, code % 1000 / 10);
}

DevicesReport survey() {
    DevicesReport report;
    report.compiler = HALOGEN_COMPILER;
    report.mpi = detail::mpi_library();
    report.hdf5 = fmt::format("{}.{}.{}", H5_VERS_MAJOR, H5_VERS_MINOR, H5_VERS_RELEASE);
#ifdef H5_HAVE_PARALLEL
    report.parallel_hdf5 = true;
#endif
    report.cuda_runtime = cuda_version(runtime_version());
    report.cuda_driver = cuda_version(driver_version());
    if (has_cuda()) report.gpu_code = HALOGEN_GPU_CODE;
    report.cpu_threads = std::thread::hardware_concurrency();
    for (int device = 0; device < device_count(); ++device)
        report.gpus.push_back(device_info(device));
    report.cpu_compiler = check_cpu_compiler(HALOGEN_MODEL_CXX, HALOGEN_BOOST);
    report.gpu_compiler = check_gpu_compiler(HALOGEN_MODEL_NVCC, report.cpu_compiler);
    report.launcher = check_mpirun();
    return report;
}

}  // namespace

void devices(bool json) {
    const DevicesReport report = survey();
    if (json) return print_json(report);
    std::vector<std::vector<std::string>> rows{
        {"Halogen", fmt::format("{}, built by {}", HALOGEN_VERSION, report.compiler)},
        {"MPI", report.mpi},
        {"HDF5", report.hdf5 + (report.parallel_hdf5 ? ", parallel" : ", serial")},
        {"CUDA", has_cuda() ? fmt::format("runtime {}, driver {}, code for {}", report.cuda_runtime,
                                          report.cuda_driver.empty() ? "none" : report.cuda_driver,
                                          report.gpu_code)
                            : "not in this build"},
        {"CPU", fmt::format("{} hardware threads", report.cpu_threads)}};
    int index = 0;
    for (const DeviceInfo& gpu : report.gpus)
        rows.push_back({fmt::format("GPU {}", index++),
                        fmt::format("{}, compute {}.{}, {} multiprocessors, {:.1f} GiB", gpu.name,
                                    gpu.compute_major, gpu.compute_minor, gpu.multiprocessors,
                                    static_cast<double>(gpu.total_memory) / (1 << 30))});
    const std::string fault = detail::device_fault();
    if (report.gpus.empty())
        rows.push_back({"GPU", has_cuda() ? "none found" + (fault.empty() ? "" : ": " + fault)
                                          : "none usable without CUDA"});
    const auto compiles = [](const CheckedProgram& one) {
        return one.problem.empty() ? "can be compiled, by " + one.path
                                   : "cannot be compiled: " + one.problem;
    };
    const CheckedProgram& launcher = report.launcher;
    rows.push_back({"CPU models", compiles(report.cpu_compiler)});
    rows.push_back({"GPU models", compiles(report.gpu_compiler)});
    rows.push_back(
        {"Launcher", launcher.problem.empty() ? launcher.path + " fits" : launcher.problem});
    say_table(rows);
}

}  // namespace halogen::tool
