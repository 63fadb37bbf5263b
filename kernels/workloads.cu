// workloads NAME [COUNT]: runs one shape of GPU work.

#include <string_view>

#include "kernels/workloads/workloads.h"

namespace {

struct Workload {
  const char* name;
  void (*run)(int);
  int count;
};

constexpr Workload kWorkloads[] = {
    {"two_phases", kernels::two_phases, 500},
    {"memory_bound", kernels::memory_bound, 500},
    {"compute_bound", kernels::compute_bound, 500},
    {"tiny_launches", kernels::tiny_launches, 200'000},
    {"synchronized_launches", kernels::synchronized_launches, 20'000},
    {"mixed_grids", kernels::mixed_grids, 20},
    {"profiled_region", kernels::profiled_region, 10},
    {"eight_streams", kernels::eight_streams, 2000},
    {"four_threads", kernels::four_threads, 2000},
    {"allocations", kernels::allocations, 100'000},
    {"matrix_products", kernels::matrix_products, 200},
    {"changing_occupancy", kernels::changing_occupancy, 200},
    {"separate_callee", kernels::separate_callee, 100},
    {"callees_around_reloads", kernels::callees_around_reloads, 20},
    {"hydro", kernels::hydro, 1000},
    {"hydro_soak", kernels::hydro_soak, 200},
    {"runtime_graph", kernels::runtime_graph, 500},
    {"driver_graph", kernels::driver_graph, 500},
    {"per_thread_graph", kernels::per_thread_graph, 500},
    {"held_capture", kernels::held_capture, 100},
    {"labelled", kernels::labelled, 200},
    {"eight_threads", kernels::eight_threads, 20'000},
    {"large_graph", kernels::large_graph, 2000},
    {"handshake", kernels::handshake, 20},
    {"long_launches", kernels::long_launches, 1},
    {"exit_with_kernel_running", kernels::exit_with_kernel_running, 1},
    {"exit_with_thread_launching", kernels::exit_with_thread_launching, 300},
    {"reloaded_modules", kernels::reloaded_modules, 20},
    {"asking_thread", kernels::asking_thread, 100},
    {"device_reset", kernels::device_reset, 20},
    {"second_context", kernels::second_context, 20},
    {"faulting_kernel", kernels::faulting_kernel, 50},
};

}  // namespace

int main(int argc, char** argv) {
  for (const Workload& workload : kWorkloads) {
    if (argc < 2 || std::string_view(argv[1]) != workload.name) continue;
    kernels::check(cudaSetDevice(0));
    const double begin_ms = kernels::ms_of(CLOCK_MONOTONIC);
    workload.run(argc > 2 ? std::atoi(argv[2]) : workload.count);
    kernels::print_figure("work_ms", kernels::ms_of(CLOCK_MONOTONIC) - begin_ms);
    kernels::print_figure("peak_resident_mb", kernels::peak_resident_mb());
    return 0;
  }
  std::fputs("usage: workloads NAME [COUNT], with these names and default counts:\n", stderr);
  for (const Workload& workload : kWorkloads) {
    std::fprintf(stderr, "  %s %d\n", workload.name, workload.count);
  }
  return 2;
}
