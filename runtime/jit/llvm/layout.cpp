#include <clang/Format/Format.h>

#include "runtime/jit/llvm/stages.hpp"

namespace percuda::jit {

std::string reformat(const std::string& text) {
  clang::format::FormatStyle style = clang::format::getGoogleStyle(clang::format::FormatStyle::LK_Cpp);
  style.ColumnLimit = 110;
  style.DerivePointerAlignment = false;
  // Comments quote lines of Perl, and strings are the user's.
  style.ReflowComments = {};  // False, or from Clang 20 on the first of an enum: never.
  style.BreakStringLiterals = false;
  const clang::tooling::Range whole(0, text.size());
  return llvm::cantFail(
      clang::tooling::applyAllReplacements(text, clang::format::reformat(style, text, whole)));
}

}  // namespace percuda::jit
