#pragma once

#include <span>
#include <string>

namespace percuda::cli {

// A cubin for each architecture, and PTX for the newest, from which the driver serves later cards.
std::string compile_fatbin(const std::string& cuda_text, std::span<const int> architectures, bool fast);

}  // namespace percuda::cli
