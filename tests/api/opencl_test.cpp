#include "tests/api/fixtures.hpp"

namespace percuda::tests {

void OnEngine::SetUp() {
  engine = PERCUDA_ENGINE_OPENCL;
  unsetenv("PERCUDA_ENGINE");
  const std::string_view name = testing::UnitTest::GetInstance()->current_test_info()->name();
  if (name.starts_with("AHundredThousandCalls") && !std::getenv("PERCUDA_TEST_NEEDS_GPU"))
    GTEST_SKIP() << "PoCL takes a minute for them";
  try {
    detail::call(percuda_engine_check, engine);
  } catch (const Error& error) {
    GTEST_SKIP() << error.message();
  }
}

}  // namespace percuda::tests
