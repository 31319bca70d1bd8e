// What is left out of the CUDA that people read.

#include <gmock/gmock.h>

#include "src/emit/unused_locals.hpp"
#include "src/emit/used_prelude.hpp"

namespace percuda::emit {
namespace {

constexpr std::string_view small_prelude = R"(// About the file.

#ifdef __CUDACC__
#define PC_FUNCTION __device__
#else
#define PC_FUNCTION
#endif

namespace pc {

// Unlike half, it is exact.
PC_FUNCTION int twice(int value) { return 2 * value; }
PC_FUNCTION double twice(double value) { return 2 * value; }

PC_FUNCTION int half(int value) { return value / 2; }

struct Size {};

}  // namespace pc

namespace pc {

template <int Size>
struct alignas(8) Box {
  int items[Size];  // Not a "}".

  int operator[](int at) const { return items[at]; }

  int doubled() const {
    return twice(items[0]);
  }

  int halved() const { return half(items[0]); }
};

}  // namespace pc
)";

TEST(Trimming, KeepsWhatTheCodeReaches) {
  EXPECT_EQ(used_prelude(small_prelude, "int half = pc::Box<1>{}.doubled();  // Or pc::half."),
            R"(#define PC_FUNCTION __device__

namespace pc {

// Unlike half, it is exact.
PC_FUNCTION int twice(int value) { return 2 * value; }
PC_FUNCTION double twice(double value) { return 2 * value; }

template <int Size>
struct alignas(8) Box {
  int items[Size];  // Not a "}".

  int operator[](int at) const { return items[at]; }

  int doubled() const {
    return twice(items[0]);
  }
};

}  // namespace pc
)");
  EXPECT_EQ(used_prelude(small_prelude, R"(puts("pc::half");)"), "");
}

TEST(Trimming, DropsALocalThatNothingInItsScopeReads) {
  EXPECT_EQ(without_unused_locals(R"([[maybe_unused]] const int row = 1;
[[maybe_unused]] const int cell = row;
if (fault->cell) {
  [[maybe_unused]] const int cell = 2;
  [[maybe_unused]] const int spare = 3;  // cell
  use(cell);
} else {
  use(spare);
}
)"),
            R"(if (fault->cell) {
  const int cell = 2;
  use(cell);
} else {
  use(spare);
}
)");
}

}  // namespace
}  // namespace percuda::emit
