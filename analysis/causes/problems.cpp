#include "analysis/causes/problems.h"

namespace pcsample {

ProblemText describe(Problem problem) {
  switch (problem) {
    case Problem::kLoadLatency:
      return {"load-latency", "Exposed load latency", Saving::kIdleSamples, "wait for global loads",
              "Start several loads before using the first, run more warps, or keep reused data in "
              "registers or shared memory. If the kernel already reaches the memory's bandwidth, "
              "only moving fewer bytes helps."};
    case Problem::kCopyLatency:
      return {"copy-latency", "Exposed copy latency", Saving::kIdleSamples,
              "wait for asynchronous copies",
              "Start each copy earlier: add a stage to the pipeline, or do more work between the "
              "copy and the wait for it."};
    case Problem::kRegisterSpills:
      return {"register-spills", "Likely register spills", Saving::kAllSamples,
              "go to fixed places on the stack",
              "Allow more registers (__launch_bounds__, __maxnreg__, -maxrregcount), or keep fewer "
              "values alive: unroll less, or split the kernel. `nvcc -Xptxas -v` counts spills."};
    case Problem::kLocalArray:
      return {"local-array", "An array in local memory", Saving::kAllSamples,
              "go to an array on the stack",
              "Registers cannot be indexed at run time. Unroll the loops over the array so that "
              "every index is a constant, or move it to shared memory."};
    case Problem::kBankConflicts:
      return {"bank-conflicts", "Likely shared memory bank conflicts", Saving::kIdleSamples,
              "wait for shared memory",
              "Make the threads of a warp use different banks: pad each row by one element, or "
              "swizzle the index."};
    case Problem::kUncoalescedAccess:
      return {"uncoalesced-access", "Likely uncoalesced accesses", Saving::kIdleSamples,
              "wait or queue for global memory",
              "Let neighbouring threads touch neighbouring addresses: give threadIdx.x the last "
              "index, use a structure of arrays, or transpose through shared memory."};
    case Problem::kNarrowAccess:
      return {"narrow-access", "Narrow memory accesses", Saving::kIdleSamples,
              "wait or queue for accesses that move little each",
              "Move 8 or 16 aligned bytes a thread, with a type such as float4 or uint4."};
    case Problem::kAtomics:
      return {"atomics", "Likely contended atomics", Saving::kIdleSamples,
              "wait or queue for atomics",
              "Combine values in a register, the warp or the block first, and make one atomic for "
              "all of them; or spread the atomics over more addresses."};
    case Problem::kBarrierImbalance:
      return {"barrier-imbalance", "Likely uneven work before a barrier", Saving::kIdleSamples,
              "wait at barriers",
              "Share the work before the barrier evenly among the block's warps, or use smaller "
              "blocks, so that another can run while one waits."};
    case Problem::kSlowDivision:
      return {"slow-division", "Slow division or square root", Saving::kAllSamples,
              "are in divisions, remainders or square roots",
              "Divide by a compile-time constant or a power of two, multiply by a reciprocal, or "
              "use 32-bit operands. For floats, avoid denormal operands, or use __fdividef or "
              "--use_fast_math if their precision will do."};
    case Problem::kAccidentalFp64:
      return {"accidental-fp64", "Likely double precision by accident", Saving::kAllSamples,
              "go to double-precision arithmetic and conversions",
              "Write literals as 0.5f, and keep double variables and constants such as M_PI out of "
              "float expressions."};
    case Problem::kScarceFp64:
      return {"scarce-fp64", "Double precision on a GPU with few FP64 units", Saving::kIdleSamples,
              "wait or queue for double-precision arithmetic and conversions",
              "Use float where its precision will do: this GPU runs it 32 to 64 times as fast."};
    case Problem::kDependentChain:
      return {"dependent-chain", "A chain of dependent instructions", Saving::kIdleSamples,
              "wait for the result of earlier arithmetic",
              "Interleave independent work, such as several accumulators or several elements a "
              "thread, or run more warps."};
    case Problem::kInstructionFetch:
      return {"instruction-fetch", "Waiting for instructions", Saving::kIdleSamples,
              "wait for code to be fetched",
              "Unroll and inline less, so that hot loops fit the instruction cache. If the kernel "
              "is very short, give each launch more work."};
  }
  return {};
}

}  // namespace pcsample
