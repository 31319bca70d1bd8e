#include "runtime/handwritten/source.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <optional>
#include <string_view>

#include "runtime/cache/cache.hpp"
#include "runtime/cuda/nvrtc.hpp"
#include "runtime/handwritten/c_library.hpp"
#include "runtime/jit/jit.hpp"
#include "src/support/diagnostic.hpp"
#include "src/support/text.hpp"

namespace percuda::handwritten {
namespace {

// NVIDIA's installers keep a toolkit's headers beside the folder of its libraries. So does conda, but it
// links to the libraries from elsewhere; and pip's packages for CUDA 12 each have a folder of their own.
std::vector<std::string> flags_for(const std::string& nvrtc_path) {
  // nvcc includes that header by itself.
  std::vector<std::string> flags{"--std=c++17", "--device-int128", "-lineinfo",
                                 "--pre-include=cuda_runtime.h"};
  std::error_code ignored;
  const std::filesystem::path toolkit =
      std::filesystem::canonical(nvrtc_path, ignored).parent_path().parent_path();
  for (const char* folder : {"include", "include/cccl", "../cuda_runtime/include", "../cuda_cccl/include"}) {
    if (is_directory(toolkit / folder, ignored))
      flags.push_back("--include-path=" + (toolkit / folder).string());
  }
  // Debian has the libraries in a folder for the architecture, and the headers among the system's.
  if (const auto system = toolkit.parent_path() / "include"; exists(system / "cuda_fp16.h", ignored))
    flags.push_back("--include-path=" + system.string());
  return flags;
}

// The cache could not tell when such a header has changed.
bool includes_own_header(std::string_view text) {
  return std::ranges::any_of(split(text, '\n'), [](std::string_view line) {
    return trimmed(line).starts_with('#') && line.find("include") != std::string_view::npos &&
           trimmed(line.substr(line.find("include") + std::string_view("include").size())).find('<') != 0;
  });
}

// NVRTC's log has "FILE(LINE): error: MESSAGE", and then that line and a caret, both indented alike.
std::optional<Diagnostic> parse_error(std::span<const std::string_view> lines) {
  const std::string_view head = lines.front();
  const std::size_t end = std::min(head.find("): error"), head.find("): catastrophic error"));
  const std::size_t open = head.rfind('(', end);
  if (end == std::string_view::npos || open == std::string_view::npos) return std::nullopt;
  Location place{.file = std::string(head.substr(0, open)), .column = 1};
  std::from_chars(head.begin() + open + 1, head.end(), place.line);
  std::string message(trimmed(head.substr(std::min(head.find(": ", end + 2), head.size() - 1) + 1)));

  constexpr std::size_t indent = 2;
  for (std::size_t at = 1; at + 1 < lines.size() && !lines[at].empty(); ++at) {
    const std::size_t caret = lines[at + 1].find('^');
    if (trimmed(lines[at + 1]) != "^" || caret < indent || lines[at].size() < indent) {
      message += fmt::format("\n{}", lines[at]);
      continue;
    }
    place.line_text = lines[at].substr(indent);
    place.column = static_cast<int>(caret - indent) + 1;
    break;
  }
  return Diagnostic{.code = Code::Syntax, .location = place, .message = message};
}

std::string help_for(std::string_view log) {
  if (log.find("not allowed in JIT mode") != std::string_view::npos) {
    return "only device code is compiled; put host code between `#ifndef __CUDACC_RTC__` and `#endif`";
  }
  if (log.find("open source file") == std::string_view::npos) return "";
  return "device code can include its own headers, the toolkit's and C's, but not those of the host's C++ "
         "library";
}

// The first error, with the next few as its notes.
Diagnostic describe_rejection(const std::string& file, std::string_view text, std::string_view log) {
  constexpr std::size_t most_notes = 4;
  const std::vector<std::string_view> lines = split(log, '\n');
  const std::vector<std::string_view> quoted = split(text, '\n');
  std::optional<Diagnostic> first;
  for (std::size_t at = 0; at < lines.size(); ++at) {
    std::optional<Diagnostic> error = parse_error(std::span(lines).subspan(at));
    // An older NVRTC quotes no line.
    if (Location* place = error ? &*error->location : nullptr;
        place && place->line_text.empty() && place->file == file) {
      const auto index = static_cast<std::size_t>(place->line - 1);
      if (index < quoted.size()) place->line_text = quoted[index];
    }
    if (!first) {
      first = std::move(error);
    } else if (error && first->notes.size() < most_notes) {
      first->notes.push_back({error->location, error->message});
    }
  }
  Diagnostic diagnostic =
      first.value_or(Diagnostic{.code = Code::Syntax, .message = fmt::format("{}: {}", file, trimmed(log))});
  diagnostic.message.insert(0, "the CUDA does not compile: ");
  diagnostic.help = help_for(log);
  return diagnostic;
}

}  // namespace

std::string compile_source(const std::string& file, const std::string& text, int architecture,
                           cuda::Output output) {
  const std::string nvrtc_path = cuda::find_nvrtc_for(architecture);
  const cuda::NvrtcInput input{file, text, flags_for(nvrtc_path), c_library_headers()};
  const cache::Key key{"handwritten",
                       file,
                       text,
                       joined(input.flags, " "),
                       cuda::identify_nvrtc(nvrtc_path),
                       fmt::format("{} {}", architecture, static_cast<int>(output))};
  const cache::Cache store = includes_own_header(text) ? cache::Cache("") : cache::Cache::of_user();
  if (std::optional<std::string> image = store.find(key)) return std::move(*image);
  try {
    std::string image = cuda::run_nvrtc(nvrtc_path, input, architecture, output);
    store.insert(key, image);
    return image;
  } catch (const cuda::Rejection& rejection) {
    throw Error(describe_rejection(file, text, rejection.log));
  }
}

std::vector<jit::CudaKernel> declarations_in(const std::string& file, const std::string& text,
                                             int architecture) {
  return jit::kernels_in_cuda(
      file, fmt::format("#define __CUDA_ARCH__ {}0\n{}{}", architecture, integer_types, text));
}

}  // namespace percuda::handwritten
