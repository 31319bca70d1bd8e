#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "runtime/cuda/compile.hpp"
#include "runtime/jit/jit.hpp"
#include "src/percudac/arguments.hpp"
#include "src/percudac/commands.hpp"
#include "src/percudac/kernel_file.hpp"
#include "src/standalone/standalone.hpp"

namespace percuda::cli {
namespace {

runtime::Listing listing_for(Emit emit) {
  if (emit == Emit::Ast) return runtime::Listing::Ast;
  return emit == Emit::Ir ? runtime::Listing::Ir : runtime::Listing::Cuda;
}

std::string list_kernel(runtime::Runner& kernel, runtime::Listing listing,
                        const std::vector<std::string>& words) {
  if (std::ranges::all_of(words, declares_type)) {
    return kernel.list_for_types(listing, bind_types(kernel, words));
  }
  return kernel.list(listing, load_arguments(kernel, bind_arguments(kernel, words)));
}

std::string compile_kernel(const Invocation& invocation, Console console) {
  KernelFile file(invocation, console.err);
  std::string text = list_kernel(file.runner(), listing_for(invocation.emit), invocation.arguments);
  if (invocation.emit != Emit::Ptx && invocation.emit != Emit::Cubin) return text;
  try {
    return cuda::compile(text,
                         {.architecture = invocation.architecture,
                          .fast = file.runner().options().settings.fast.value_or(false),
                          .output = invocation.emit == Emit::Ptx ? cuda::Output::Ptx : cuda::Output::Cubin});
  } catch (const Error& error) {
    if (error.diagnostic().code == Code::Option) throw UsageError(error.diagnostic());
    throw;
  }
}

void check_output(const std::string& output, const std::string& kernel_file) {
  std::error_code missing;
  if (std::filesystem::equivalent(output, kernel_file, missing)) {
    wrong_usage("-o would overwrite the kernel's own file " + kernel_file);
  }
  OutputFile::check(output);
}

// The user has not named the header, so only one that was made here may be replaced.
std::string header_beside(const std::string& output) {
  std::string header = std::filesystem::path(output).replace_extension(".h");
  if (header == output) wrong_usage("-o names the .cu file, and the header goes beside it");
  if (std::error_code missing;
      std::filesystem::exists(header, missing) && !read_file(header).starts_with(standalone::banner)) {
    wrong_usage(fmt::format("--standalone would overwrite {}, which it did not make", header),
                "give -o another name");
  }
  return header;
}

void compile_standalone(const Invocation& invocation, Console console) {
  if (invocation.emit != Emit::Cuda)
    wrong_usage("--standalone makes CUDA, and no other form", "nvcc makes the others from it");
  KernelFile kernel(invocation, console.err);
  const auto text_of = [&](runtime::Listing listing) {
    return jit::formatted(list_kernel(kernel.runner(), listing, invocation.arguments));
  };
  if (!invocation.output) return console.out.write(text_of(runtime::Listing::Standalone));

  check_output(*invocation.output, invocation.file);
  OutputFile header(header_beside(*invocation.output));
  OutputFile source(*invocation.output);
  header.writer().write(text_of(runtime::Listing::StandaloneHeader));
  source.writer().write(text_of(runtime::Listing::Standalone));
  for (OutputFile* file : {&header, &source}) file->finish();
  for (OutputFile* file : {&header, &source}) file->commit();
}

}  // namespace

void compile_command(const Invocation& invocation, Console console) {
  if (invocation.standalone) return compile_standalone(invocation, console);
  if (invocation.output) {
    check_output(*invocation.output, invocation.file);
    const std::string compiled = compile_kernel(invocation, console);
    OutputFile file(*invocation.output);
    file.writer().write(compiled);
    return file.commit();
  }
  if (invocation.emit == Emit::Cubin && ::isatty(STDOUT_FILENO)) {
    wrong_usage("a cubin is binary, and standard output is a terminal", "name a file with -o");
  }
  console.out.write(compile_kernel(invocation, console));
}

}  // namespace percuda::cli
