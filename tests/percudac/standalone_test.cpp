// From a Perl kernel, through --standalone and nvcc, to a C program.

#include "runtime/cuda/compile.hpp"
#include "src/percudac/engines.hpp"
#include "tests/percudac/fixtures.hpp"

namespace percuda::cli {
namespace {

// Its names and its message mean something to C, to C++ or to the launcher.
constexpr std::string_view smooth_kernel =
    R"(sub smooth :Kernel(size => 'out') ($dim3, $out, $stream, $int64_t) {
    my ($M_PI, $launcher) = (1, 2); { my $M_PI = $dim3->[$x][$y + $stream]; $launcher += $M_PI } # ??/
    die "100% \"odd\" \\ ??/ %s */ \x{e9}1\n\tat $launcher\n" if $launcher > 99;
    $out->[$x][$y] = ($launcher + $M_PI) / 3 * $int64_t + 0.1 * $y;
})";

constexpr std::string_view smooth_caller = R"(#include <stdio.h>
#include "k.h"
int main(void) {
  float in[2][4] = {{0, 1, 2, 3}, {4, 5, 6, 7}};
  double out[2][3];
  const char* error = smooth_launch(in[0], 2, 4, out[0], 2, 3, 1, 0.7, NULL);
  if (error) return puts(error), 0;
  for (int at = 0; at < 6; ++at) printf("%s%.17g", at == 0 ? "[[" : at == 3 ? "],[" : ",", out[at / 3][at % 3]);
  puts("]]");
  puts(smooth_launch(in[0], 2, 4, out[0], 2, 3, 2, 0.7, NULL));
  puts(smooth_launch((float*)out, 2, 4, out[0], 2, 3, 0, 0.7, NULL));
  in[1][2] = 100.5;
  puts(smooth_launch(in[0], 2, 4, out[0], 2, 3, 0, 0.7, NULL));
})";

class Standalone : public InFolder {
 protected:
  bool has_nvcc() const { return shell("nvcc --version").status == 0; }

  std::string output_of_program(const std::string& types, std::string_view caller) const {
    put("main.c", caller);
    return output_of("percudac compile k.pl --standalone -o k.cu " + types +
                     " && nvcc -std=c++17 -Werror all-warnings k.cu main.c -o program && ./program");
  }

  // The program has printed `out` as JSON, and perl must give the same numbers.
  void expect_as_perl(const std::string& printed, const std::string& arguments) const {
    put("found.json", printed.substr(0, printed.find('\n')));
    put("copy.pl", "use v5.36; use PerCUDA; sub copy :Kernel(size => [1]) ($out) { $out->[0][0] += 0 }");
    EXPECT_EQ(output_of("percudac run copy.pl out:d=found.json --engine interp"),
              output_of("percudac run k.pl --engine perl " + arguments));
  }
};

TEST_F(Standalone, BuildsWithNvccAloneAndGivesPerlsResult) {
  if (!has_nvcc()) GTEST_SKIP() << "there is no nvcc";
  put_kernel(smooth_kernel);
  const std::string printed = output_of_program("dim3:f stream:i", smooth_caller);
  if (const auto obstacle = obstacle_to(Engine::Gpu)) {
    EXPECT_THAT(printed, StartsWith("CUDA: "));
    return tests::skip_for_want_of_gpu("it has been built, but " + obstacle->message);
  }
  expect_as_perl(printed, "dim3:f=iota:2x4 out:d=zeros:2x3 1 0.7");
  EXPECT_THAT(printed,
              AllOf(testing::ContainsRegex(
                        "\nk.pl:4:[0-9]+: [^\n]*out of range[^\n]*, in the cell .\\$x = 0, \\$y = 2.\n"),
                    HasSubstr("\nalias: $dim3 and $out share memory"),
                    HasSubstr("100% \"odd\" \\ ?\?/ %s */ \xe9"
                              "1\n\tat 102.5, in the cell ($x = 1, $y = 2)\n")));
}

TEST_F(Standalone, KeepsAPathAndAMessageAsText) {
  put_kernel(smooth_kernel);
  put("a\"\n*%n\\.pl", contents("k.pl"));
  EXPECT_THAT(output_of("percudac compile a*.pl --standalone"),
              HasSubstr(R"("a\"\012*%%n\\.pl:5:5: 100%% \"odd\" \\ ?\?/ %%s */ \3511\012\011at %g)"));
}

TEST_F(Standalone, LaunchesWholeBlocks) {
  if (const auto obstacle = obstacle_to(Engine::Gpu)) return tests::skip_for_want_of_gpu(obstacle->message);
  if (!has_nvcc()) GTEST_SKIP() << "there is no nvcc";
  put_kernel(R"(use PerCUDA ':block';
sub flip :Kernel(size => 'out', block => [2, 4]) ($in, $out) {
    my @tile :Shared(2, 4);
    $tile[thread_index(0)][thread_index(1)] = 1 / $in->[$x][$y];
    sync_threads();
    $out->[$x][$y] = $tile[1 - thread_index(0)][3 - thread_index(1)];
})");
  const std::string printed = output_of_program("", R"(#include <stdio.h>
#include "k.h"
int main(void) {
  double in[4][8], out[4][8];
  for (int at = 0; at < 32; ++at) in[at / 8][at % 8] = 1 << at % 30;
  if (flip_launch(in[0], 4, 8, out[0], 4, 8, NULL)) return 1;
  printf("%g %g\n", 1 / out[0][0], 1 / out[3][7]);
  in[2][5] = 0;
  puts(flip_launch(in[0], 4, 8, out[0], 4, 8, NULL));
})");
  EXPECT_THAT(printed, AllOf(StartsWith("2048 1.04858e+06\nk.pl:6:"),
                             HasSubstr("Illegal division by zero, in the cell ($x = 2, $y = 5)")));
}

// A stream that is being captured refuses a wait, and the linker counts the allocations.
constexpr std::string_view enqueuing_caller = R"(#include <cstdio>
#include <vector>
#include "k.h"
int allocations = 0;
extern "C" cudaError_t __real_cudaMalloc(void** memory, size_t bytes);
extern "C" cudaError_t __wrap_cudaMalloc(void** memory, size_t bytes) {
  return ++allocations, __real_cudaMalloc(memory, bytes);
}
void show(const char* error) { std::printf("%s\n", error ? error : "ok"); }
int main() {
  const int size = 100000;
  int *v, *total;
  roots_workspace* workspace;
  if (cudaMalloc(&v, size * sizeof *v) != cudaSuccess) return std::puts("CUDA: no memory"), 0;
  cudaMalloc(&total, sizeof *total);
  cudaMalloc(&workspace, sizeof *workspace);
  cudaMemset(total, 0, sizeof *total);
  cudaMemset(workspace, 0, sizeof *workspace);
  cudaMemcpy(v, std::vector(size, 9).data(), size * sizeof *v, cudaMemcpyDefault);
  allocations = 0;
  cudaStream_t stream;
  cudaStreamCreate(&stream);

  cudaGraph_t graph;
  cudaGraphExec_t runnable;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  show(roots_enqueue(v, size, total, 1, 0, workspace, stream));
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&runnable, graph, 0);
  for (int turn = 0; turn < 2; ++turn) cudaGraphLaunch(runnable, stream);
  show(roots_finish(workspace, stream));
  show(roots_launch(v, size, total, 1, 0, stream));
  int on_host = 0;
  cudaMemcpy(&on_host, total, sizeof *total, cudaMemcpyDefault);
  std::printf("%d, %d allocations\n", on_host, allocations);

  const int five = 5;
  cudaMemcpy(v + 70000, &five, sizeof five, cudaMemcpyDefault);
  for (const int less : {0, 6, 20, 0}) roots_enqueue(v, size, total, 1, less, workspace, stream);
  show(roots_finish(workspace, stream));
  show(roots_finish(workspace, stream));
  on_host = 0;
  show(roots_enqueue(v, size, &on_host, 1, 0, workspace, stream));
  show(roots_enqueue(v, size, total, 1, 0, nullptr, stream));
  show(roots_launch(v, 3, &on_host, 1, 0, stream));
  std::printf("%d, %d allocations\n", on_host, allocations);
})";

TEST_F(Standalone, EnqueuesWithoutWaitingOrAllocating) {
  if (!has_nvcc()) GTEST_SKIP() << "there is no nvcc";
  put_kernel(
      "sub roots :Kernel(size => 'v') ($v, $total, $less) { $total->[0] += int sqrt $v->[$x] - $less }");
  put("main.cu", enqueuing_caller);
  const std::string printed = output_of(
      "percudac compile k.pl v:i total:i less:i --standalone -o k.cu && "
      "nvcc -std=c++17 -Werror all-warnings -Xlinker --wrap=cudaMalloc k.cu main.cu -o program && ./program");
  EXPECT_THAT(contents("k.cu"), HasSubstr("roots_collective_kernel<<<"));
  if (const auto obstacle = obstacle_to(Engine::Gpu)) {
    return tests::skip_for_want_of_gpu("it has been built, but " + obstacle->message);
  }
  EXPECT_EQ(printed,
            "ok\nok\nok\n900000, 0 allocations\n"
            "k.pl:3:73: Can't take sqrt of -1, in the cell ($x = 70000)\nok\n"
            "$total is not on the GPU\nthe workspace is a null pointer\nok\n9, 1 allocations\n");
}

// The linker makes any memory seem to be on a GPU, which is enough for a call that launches nothing.
constexpr std::string_view pretending_caller = R"(#include <cstdio>
#include <cstring>
#include <new>
#include "k.h"
extern "C" cudaError_t __wrap_cudaPointerGetAttributes(cudaPointerAttributes* place, const void*) {
  return place->type = cudaMemoryTypeDevice, cudaSuccess;
}
extern "C" cudaError_t __wrap_cudaMemcpyAsync(void* target, const void* source, size_t bytes, cudaMemcpyKind, cudaStream_t) {
  return std::memcpy(target, source, bytes), cudaSuccess;
}
extern "C" cudaError_t __wrap_cudaStreamSynchronize(cudaStream_t) { return cudaSuccess; }
int blocks = 0;
void* operator new[](size_t bytes, const std::nothrow_t&) noexcept { return ++blocks, operator new[](bytes); }
int main() {
  double v[3] = {4, 4, 4}, other[5] = {};
  for (int call = 0; call < 3; ++call) {
    if (const char* error = smooth_launch(v, 3, other, 5, nullptr)) return std::puts(error), 0;
    std::printf("%g %g %g, %d blocks\n", v[0], v[1], v[2], blocks);
  }
})";

TEST_F(Standalone, KeepsOnlyTheHostsRoomThatNoCallHasTouched) {
  if (!has_nvcc()) GTEST_SKIP() << "there is no nvcc";
  put_kernel(R"(sub smooth :Kernel ($v, $other) {
    if (@$other > 5) { $_ *= 2 for @$other }
    my $last = 4;
    $_ = $last = $last / 2 + $_ for @$v;
    return;
})");
  put("main.cu", pretending_caller);
  EXPECT_EQ(
      output_of(
          "percudac compile k.pl --standalone -o k.cu && nvcc -std=c++17 k.cu main.cu -o program "
          "-Xlinker --wrap=cudaPointerGetAttributes,--wrap=cudaMemcpyAsync,--wrap=cudaStreamSynchronize && "
          "./program"),
      "6 7 7.5, 2 blocks\n8 11 13, 3 blocks\n10 16 21, 4 blocks\n");
}

// The sizes reach each version of each kernel. All the sums are exact.
constexpr std::string_view scheduled_caller = R"(#include <stdio.h>
#include "product.h"
#include "slope.h"
static float p[2051 * 2051], q[2051 * 2051], out[2051 * 2051];
int main(void) {
  const int sides[] = {5, 300, 513, 1024, 2051};
  for (int at = 0; at < 2051 * 2051; ++at) p[at] = at % 7, q[at] = at % 5;
  for (int size = 0; size < 5; ++size) {
    const int side = sides[size], n = 19;
    int wrong = 0;
    const char* error = product_launch(p, side, n, q, n, side, out, side, side, n, NULL);
    for (int at = 0; !error && at < side * side; ++at) {
      for (int k = 0; k < n; ++k) out[at] -= p[at / side * n + k] * q[k * side + at % side];
      wrong += out[at] != 0;
    }
    if (!error) error = slope_launch(p, side, side, out, side, side, NULL);
    if (error) return puts(error), 0;
    for (int at = side; at < side * side; ++at) wrong += out[at] != p[at] - p[at - side];
    printf("%d ", wrong);
  }
  puts(product_launch(p, 1024, 19, q, 20, 1024, out, 1024, 1024, 20, NULL));
})";

TEST_F(Standalone, HasTheSchedulesAndLinksBesideAnotherFile) {
  put_kernel(R"(sub matmul :Kernel(size => 'out') ($p, $q, $out, $n) {
    my $sum = 0;
    $sum += $p->[$x][$_] * $q->[$_][$y] for 0 .. $n - 1;
    $out->[$x][$y] = $sum;
}
sub slope :Kernel(size => 'out') ($p, $out) { $out->[$x][$y] = $p->[$x][$y] - $p->[$x - 1][$y] if $x > 0 })");
  output_of(
      "percudac compile k.pl --kernel matmul p:f q:f out:f n:i --name product --standalone -o product.cu && "
      "percudac compile k.pl --kernel slope p:f out:f --standalone -o slope.cu");
  EXPECT_THAT(contents("product.cu"),
              AllOf(HasSubstr("through shared memory"), HasSubstr("product_scheduled_kernel<<<")));
  EXPECT_THAT(contents("slope.cu"), AllOf(HasSubstr("wide loads"), HasSubstr("slope_scheduled_kernel<<<")));
  if (const auto obstacle = obstacle_to(Engine::Gpu)) return tests::skip_for_want_of_gpu(obstacle->message);
  if (!has_nvcc()) GTEST_SKIP() << "there is no nvcc";
  put("main.c", scheduled_caller);
  EXPECT_EQ(
      output_of("nvcc -std=c++17 -Werror all-warnings product.cu slope.cu main.c -o program && ./program"),
      "0 0 0 0 0 k.pl:5:13: index 19 is out of range for $p->[$x], whose length is 19, in the cell ($x = 0, "
      "$y = 0)\n");
}

TEST_F(Standalone, RefusesWhatNeedsTheRuntime) {
  const std::vector<std::pair<std::string_view, std::string_view>> cases{
      {":Kernel(size => [2]) () {\nsay $x }",
       "k.pl:4:1: error: not supported: --standalone for a kernel that prints"},
      {":Kernel ($v) {\nreturn @$v ? [ $v->[0] ] : 0 }",
       "k.pl:4:8: error: not supported: --standalone for a result that may be an array or a number"},
      {":Kernel ($n) {\n$n < 2 ? 1 : f($n - 1) + f($n - 2) }",
       "k.pl:4:14: error: not supported: --standalone for a sub that calls itself"},
      {":Kernel ($v) {\nmy %seen; $seen{1}++ for @$v; return }",
       "k.pl:4:1: error: not supported: --standalone for a hash"},
      {":Kernel(size => 'v') ($v, $sums) {\n$sums->[$x % 7] += $v->[$x] }",
       "k.pl:4:1: error: not supported: --standalone for this shared update of fractions"},
      {":Kernel(size => 'm') ($m, $sums) {\n$sums->[$x] += $m->[$x][$y] }",
       "k.pl:4:1: error: not supported: --standalone for this shared update of fractions"}};
  for (const auto& [code, message] : cases) {
    put_kernel("sub f " + std::string(code));
    EXPECT_THAT(error_of("percudac compile k.pl --standalone", 1), StartsWith(std::string(message)));
  }
  EXPECT_THAT(output_of("percudac compile k.pl --standalone --fast"), HasSubstr("f_launch("));
}

TEST_F(Standalone, KeepsSomeonesFiles) {
  put_kernel(scale_kernel);
  const std::string compile = "percudac compile k.pl --standalone ";
  EXPECT_THAT(error_of(compile + "--emit ptx", 2), HasSubstr("--standalone makes CUDA"));
  put("mine.h", "int mine;\n");
  EXPECT_THAT(error_of(compile + "-o mine.cu", 2), HasSubstr("would overwrite mine.h"));
  put("yours_helpers.cuh", "int yours;\n");
  EXPECT_THAT(error_of(compile + "-o yours.cu", 2), HasSubstr("would overwrite yours_helpers.cuh"));
}

TEST_F(Standalone, ASaxpyIsShortInEveryForm) {
  put_kernel(R"(sub grid :Kernel(size => 'out') ($k, $v, $out) { $out->[$x] += $k * $v->[$x] }
sub plain :Kernel ($k, $v, $out) { $out->[$_] += $k * $v->[$_] for keys @$out })");
  for (const std::string kernel : {"grid", "plain"}) {
    const std::string compile = "percudac compile k.pl --kernel " + kernel;
    EXPECT_LT(std::ranges::count(output_of(compile), '\n'), 200) << kernel;
    EXPECT_LT(std::ranges::count(output_of(compile + " --standalone -o k.cu && cat k.cu"), '\n'), 200)
        << kernel;
  }
}

TEST_F(Standalone, APlainKernelReadsAsItsPerlDoes) {
  put_kernel(
      "sub dot :Kernel ($u, $v) { my $sum = 0; for my $i (keys @$u) { $sum += $u->[$i] * $v->[$i] } $sum }");
  EXPECT_THAT(output_of("percudac compile k.pl --standalone --fast -o k.cu && cat k.cu"),
              AllOf(HasSubstr("for (int i = 0; i < u.extent[0]; ++i)"), Not(HasSubstr("i_number")),
                    Not(HasSubstr("if (!is_finished)")), Not(HasSubstr("0LL >= "))));
}

constexpr std::string_view nest_kernels = R"(sub product :Kernel ($n, $scale, $p, $q, $out) {
    for my $i (0 .. $n - 1) { for my $k (0 .. $n - 1) {
        $out->[$i][$_] += $scale * $p->[$i][$k] * $q->[$k][$_] for 0 .. $n - 1;
    } }
}
sub relax :Kernel ($steps, $rate, $u, $w) {
    my $last = $#$u;
    for (my $step = 0; $step < $steps; $step++) {
        for my $i (1 .. $last) {
            $w->[$i][$_] = $rate * $u->[$i - 1][$_] for 0 .. $last;
        }
        ($u, $w) = ($w, $u);
    }
})";

TEST_F(Standalone, HasOnlyTheLoopsThatAGpuMayNeed) {
  put_kernel(nest_kernels);
  const std::string attempts = " --standalone -o k.cu && grep -o '^bool try_[a-z0-9_]*' k.cu";
  EXPECT_EQ(output_of("percudac compile k.pl --kernel product n:i" + attempts), "bool try_line4\n");
  EXPECT_THAT(contents("k.cu"), AllOf(HasSubstr("through shared memory"), Not(HasSubstr("- 1 + 1"))));
  EXPECT_EQ(output_of("percudac compile k.pl --kernel relax steps:i" + attempts),
            "bool try_line11\nbool try_line10\n");
}

TEST_F(Standalone, WarnsOfASizeThatIsADouble) {
  put_kernel(nest_kernels);
  const std::string compile = "percudac compile k.pl --standalone -o k.cu --kernel ";
  EXPECT_EQ(shell(compile + "product").err,
            "k.pl:3:22: warning: a double is slow as a size or a subscript; if $n will be whole, add n:i\n");
  EXPECT_THAT(shell(compile + "relax").err, testing::EndsWith("if $steps will be whole, add steps:i\n"));
}

TEST_F(Standalone, PrintsOneFileThatBuildsAlone) {
  if (!has_nvcc()) GTEST_SKIP() << "there is no nvcc";
  put_kernel(scale_kernel);
  EXPECT_THAT(output_of("percudac compile k.pl --standalone >one.cu && nvcc -std=c++17 -Werror all-warnings "
                        "-c one.cu && nm one.o"),
              HasSubstr(" T scale_launch\n"));
}

TEST_F(Standalone, APlainKernelsLoopsHaveCudaToo) {
  put_kernel(R"(sub norm :Kernel ($v) {
    my $sum = 0;
    $sum += $_ * $_ for @$v;
    $_ /= sqrt $sum for @$v;
}
)");
  EXPECT_THAT(output_of("percudac compile k.pl --kernel norm v:f"),
              AllOf(HasSubstr("norm_line5_logging_kernel("),
                    HasSubstr("norm_line6_kernel(\n    float* __restrict__ v_data")));
  if (const std::string error = error_from(cuda::require_nvrtc); error != "no error") GTEST_SKIP() << error;
  EXPECT_THAT(output_of("percudac compile k.pl --kernel norm --emit ptx"),
              HasSubstr(".entry norm_line6_kernel("));
}

}  // namespace
}  // namespace percuda::cli
