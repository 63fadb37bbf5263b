// A small hydrodynamics code: a blast wave in a periodic box, by Rusanov fluxes with the axes taken
// in turn. Like its big relatives it has a couple of dozen short kernels, halo updates that barely
// use the GPU, and a time step that comes back to the host.

#include <utility>

#include "kernels/workloads/workloads.h"

namespace kernels {

constexpr int kSide = 2048;  // cells, with a halo of one on each edge
constexpr int kCells = kSide * kSide;
constexpr int kFields = 4;
constexpr int kDensity = 0;
constexpr int kMomentum = 1;  // plus the axis
constexpr int kEnergy = 3;
constexpr float kGamma = 1.4F;

struct Mesh {
  float* conserved[kFields];
  float* flux[kFields];
  float* pressure;
  float* sound_speed;
  unsigned* top_speed;  // a positive float's bits, which order as it does
};

__device__ int cell_index() { return static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x); }

__device__ float velocity(const Mesh& mesh, int axis, int cell) {
  return mesh.conserved[kMomentum + axis][cell] / mesh.conserved[kDensity][cell];
}

__global__ void ignite(Mesh mesh) {
  const int cell = cell_index();
  const int x = cell % kSide - kSide / 2;
  const int y = cell / kSide - kSide / 2;
  mesh.conserved[kDensity][cell] = 1;
  mesh.conserved[kEnergy][cell] = x * x + y * y < kSide ? 25.0F : 2.5F;
}

template <int kField>
__global__ void update_halo(Mesh mesh) {
  constexpr int kWrap = kSide - 2;
  const int along = cell_index();
  const int inner = (along + kWrap - 1) % kWrap + 1;
  float* field = mesh.conserved[kField];
  for (const int edge : {0, kSide - 1}) {
    const int opposite = edge == 0 ? kWrap : 1;
    field[edge * kSide + along] = field[opposite * kSide + inner];
    field[along * kSide + edge] = field[inner * kSide + opposite];
  }
}

__global__ void ideal_gas(Mesh mesh) {
  const int cell = cell_index();
  const float density = mesh.conserved[kDensity][cell];
  const float u = velocity(mesh, 0, cell);
  const float v = velocity(mesh, 1, cell);
  const float internal = mesh.conserved[kEnergy][cell] - 0.5F * density * (u * u + v * v);
  mesh.pressure[cell] = (kGamma - 1) * internal;
  mesh.sound_speed[cell] = sqrtf(kGamma * (kGamma - 1) * internal / density);
}

__global__ void find_top_speed(Mesh mesh) {
  const int cell = cell_index();
  const float flow = fmaxf(fabsf(velocity(mesh, 0, cell)), fabsf(velocity(mesh, 1, cell)));
  const unsigned speed = __float_as_uint(flow + mesh.sound_speed[cell]);
  if (speed > *mesh.top_speed) atomicMax(mesh.top_speed, speed);
}

// Through the face between each cell and the next along the axis.
template <int kAxis, int kField>
__global__ void compute_flux(Mesh mesh) {
  const int cell = cell_index();
  const int next = (cell + (kAxis == 0 ? 1 : kSide)) % kCells;
  const float* field = mesh.conserved[kField];
  float carried = 0;
  float fastest = 0;
  for (const int side : {cell, next}) {
    const float speed = velocity(mesh, kAxis, side);
    carried += field[side] * speed;
    if (kField == kMomentum + kAxis) carried += mesh.pressure[side];
    if (kField == kEnergy) carried += mesh.pressure[side] * speed;
    fastest = fmaxf(fastest, fabsf(speed) + mesh.sound_speed[side]);
  }
  mesh.flux[kField][cell] = 0.5F * (carried - fastest * (field[next] - field[cell]));
}

template <int kAxis, int kField>
__global__ void advect(Mesh mesh, float step) {
  const int cell = cell_index();
  const int previous = (cell + kCells - (kAxis == 0 ? 1 : kSide)) % kCells;
  mesh.conserved[kField][cell] -= step * (mesh.flux[kField][cell] - mesh.flux[kField][previous]);
}

namespace {

constexpr int kThreads = 256;
constexpr int kBlocks = kCells / kThreads;

class Simulation {
 public:
  Simulation() {
    float* next = memory_.get();
    const auto take = [&next] { return std::exchange(next, next + kCells); };
    for (float*& field : mesh_.conserved) field = take();
    for (float*& field : mesh_.flux) field = take();
    mesh_.pressure = take();
    mesh_.sound_speed = take();
    mesh_.top_speed = top_speed_.get();
    ignite<<<kBlocks, kThreads>>>(mesh_);
  }

  void advance() {
    sweep<0>(std::make_integer_sequence<int, kFields>());
    sweep<1>(std::make_integer_sequence<int, kFields>());
  }

 private:
  template <int kAxis, int... kField>
  void sweep(std::integer_sequence<int, kField...>) {
    (update_halo<kField><<<kSide / kThreads, kThreads>>>(mesh_), ...);
    ideal_gas<<<kBlocks, kThreads>>>(mesh_);
    if (kAxis == 0) choose_step();
    (compute_flux<kAxis, kField><<<kBlocks, kThreads>>>(mesh_), ...);
    (advect<kAxis, kField><<<kBlocks, kThreads>>>(mesh_, step_), ...);
  }

  void choose_step() {
    float speed = 0;
    check(cudaMemsetAsync(mesh_.top_speed, 0, sizeof speed));
    find_top_speed<<<kBlocks, kThreads>>>(mesh_);
    check(cudaMemcpy(&speed, mesh_.top_speed, sizeof speed, cudaMemcpyDeviceToHost));
    step_ = 0.4F / speed;
  }

  std::shared_ptr<float> memory_ = device_array<float>(size_t{2 * kFields + 2} * kCells);
  std::shared_ptr<unsigned> top_speed_ = device_array<unsigned>(1);
  Mesh mesh_{};
  float step_ = 0;
};

}  // namespace

void hydro(int steps) {
  Simulation simulation;
  time_launches(steps, [&] { simulation.advance(); });
}

void hydro_soak(int seconds) {
  Simulation simulation;
  const double begin_ms = ms_of(CLOCK_MONOTONIC);
  const auto advance_until = [&](double elapsed_ms) {
    while (ms_of(CLOCK_MONOTONIC) - begin_ms < elapsed_ms) simulation.advance();
  };
  time_loop([&] {
    advance_until(100.0 * seconds);
    print_figure("early_resident_mb", peak_resident_mb());
    advance_until(1000.0 * seconds);
  });
}

}  // namespace kernels
