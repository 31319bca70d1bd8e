// Thrust and a Perl kernel take turns on the same GPU memory, which is never copied.
//
//   nvcc -std=c++20 thrust_digits.cu $(pkg-config --cflags --libs percuda) && ./a.out

#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/reduce.h>
#include <thrust/sequence.h>

#include <cstdio>
#include <percuda.hpp>

constexpr const char* perl = R"(
use v5.36;
use PerCUDA;

sub digit_sum :Kernel(size => 'numbers') ($numbers, $sums) {
    my $sum = 0;
    for (my $rest = $numbers->[$x]; $rest > 0; $rest = int($rest / 10)) {
        $sum += $rest % 10;
    }
    $sums->[$x] = $sum;
}
)";

int main() {
  try {
    thrust::device_vector<int> numbers(1'000'000);
    thrust::sequence(numbers.begin(), numbers.end());

    const percuda::Kernel digit_sum(perl, {.engine = PERCUDA_ENGINE_GPU});
    percuda::Array<int> sums;
    digit_sum(percuda::View::on_device(numbers), sums);

    const int* first = sums.device_pointer();
    std::printf("the digits of the numbers below a million add up to %d\n",
                thrust::reduce(thrust::device, first, first + sums.size()));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
