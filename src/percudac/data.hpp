#pragma once

// The commands are written in terms of runtime/data, so they use its names unqualified.

namespace percuda::data {}

namespace percuda::cli {
using namespace data;  // NOLINT(google-build-using-namespace)
}  // namespace percuda::cli
