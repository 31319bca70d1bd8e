#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <string>
#include <string_view>

#include "src/support/diagnostic.hpp"

namespace percuda::tests {

// For EXPECT_TRUE: the action throws an Error of that code, whose message or help has those words.
inline testing::AssertionResult fails_with(Code code, std::string_view words,
                                           const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    const std::string text = render(error.diagnostic());
    if (error.diagnostic().code == code && text.find(words) != std::string::npos) {
      return testing::AssertionSuccess();
    }
    return testing::AssertionFailure()
           << "code " << static_cast<int>(error.diagnostic().code) << ", " << text;
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

}  // namespace percuda::tests
