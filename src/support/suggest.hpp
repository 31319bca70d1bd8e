#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace percuda {

// Help for an unknown word: "did you mean 'limit'?" if a name is close to it, else "INTRODUCTION a, b, c".
std::string suggest(std::string_view word, const std::vector<std::string>& names,
                    std::string_view introduction);

}  // namespace percuda
