#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "runtime/cuda/compile.hpp"
#include "runtime/jit/jit.hpp"
#include "runtime/opencl/translation.hpp"
#include "src/emit/identifiers.hpp"
#include "src/percudac/arguments.hpp"
#include "src/percudac/commands.hpp"
#include "src/percudac/fatbin.hpp"
#include "src/percudac/kernel_file.hpp"
#include "src/standalone/standalone.hpp"
#include "src/support/text.hpp"

namespace percuda::cli {
namespace {

runtime::Listing listing_for(Emit emit) {
  if (emit == Emit::Ast) return runtime::Listing::Ast;
  if (emit == Emit::Core) return runtime::Listing::Core;
  if (emit == Emit::OpenCl) return runtime::Listing::CudaForOpenCl;
  return emit == Emit::Ir ? runtime::Listing::Ir : runtime::Listing::Cuda;
}

// What --emit says; else what the extension of -o does; else a fatbin if there is no other way to serve
// --arch.
Emit form_wanted(const Invocation& invocation) {
  static const std::map<std::string, Emit> extensions{
      {".cu", Emit::Cuda},       {".cl", Emit::OpenCl}, {".ptx", Emit::Ptx}, {".cubin", Emit::Cubin},
      {".fatbin", Emit::Fatbin}, {".ir", Emit::Ir},     {".ast", Emit::Ast}};
  if (invocation.emit) return *invocation.emit;
  const std::string extension =
      lower_case(std::filesystem::path(invocation.output.value_or("")).extension().string());
  if (const auto found = extensions.find(extension); found != extensions.end()) return found->second;
  if (extension == ".o" || extension == ".a" || extension == ".so")
    wrong_usage(fmt::format("percudac makes no {} file", extension),
                "write a .cu file with --standalone, and give that to nvcc");
  return invocation.architectures.size() > 1 && !invocation.standalone ? Emit::Fatbin : Emit::Cuda;
}

std::vector<int> architectures_for(const Invocation& invocation, Emit form) {
  const std::set<int> distinct(invocation.architectures.begin(), invocation.architectures.end());
  if (distinct.size() > 1 && form != Emit::Fatbin) {
    wrong_usage("only a fatbin holds code for several architectures",
                invocation.standalone ? "give them to nvcc" : "write a .fatbin, or give one --arch");
  }
  if (distinct.empty()) return {cuda::CompileOptions{}.architecture};
  return {distinct.begin(), distinct.end()};
}

void check_name(const std::string& name) {
  const std::string symbol = name + "_kernel";
  if (!name.empty() && emit::Identifiers().claim(symbol) != symbol) {
    wrong_usage(fmt::format("--name takes a C identifier that is not reserved, not {}", excerpt(name)),
                "start with a letter, and use letters, digits and single underscores");
  }
}

std::string list_kernel(runtime::Runner& kernel, runtime::Listing listing, const Invocation& invocation) {
  const std::vector<std::string>& words = invocation.arguments;
  if (std::ranges::all_of(words, declares_type)) {
    return kernel.list_for_types(listing, bind_types(kernel, words), {}, invocation.name);
  }
  return kernel.list(listing, load_arguments(kernel, bind_arguments(kernel, words)), {}, invocation.name);
}

std::string compile_kernel(const Invocation& invocation, Emit form, std::span<const int> architectures,
                           Console console) {
  KernelFile file(invocation, console.err);
  std::string text = list_kernel(file.runner(), listing_for(form), invocation);
  const bool fast = file.runner().options().settings.fast.value_or(false);
  try {
    switch (form) {
      case Emit::OpenCl: return opencl::list(text);
      case Emit::Ptx: return cuda::compile(text, {architectures.front(), fast, cuda::Output::Ptx});
      case Emit::Cubin: return cuda::compile(text, {architectures.front(), fast, cuda::Output::Cubin});
      case Emit::Fatbin: return compile_fatbin(text, architectures, fast);
      default: return text;
    }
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

// The user has not named this file, so only one that was made here may be replaced.
std::string file_beside(const std::string& output, std::string_view ending) {
  std::string path = std::filesystem::path(output).replace_extension().concat(ending);
  if (path == output) wrong_usage("-o names the .cu file, and the header goes beside it");
  if (std::error_code missing;
      std::filesystem::exists(path, missing) && !read_file(path).starts_with(standalone::banner)) {
    wrong_usage(fmt::format("--standalone would overwrite {}, which it did not make", path),
                "give -o another name");
  }
  return path;
}

standalone::Files standalone_files(runtime::Runner& kernel, const Invocation& invocation) {
  const std::vector<std::string>& words = invocation.arguments;
  if (std::ranges::all_of(words, declares_type))
    return kernel.standalone_files_for_types(bind_types(kernel, words), invocation.name);
  return kernel.standalone_files(load_arguments(kernel, bind_arguments(kernel, words)), invocation.name);
}

void compile_standalone(const Invocation& invocation, Console console) {
  KernelFile kernel(invocation, console.err);
  const standalone::Files files = standalone_files(kernel.runner(), invocation);
  for (const std::string& warning : files.warnings) console.err.write(warning + "\n");
  if (!invocation.output) return console.out.write(jit::formatted(files.source_file(std::nullopt)));

  check_output(*invocation.output, invocation.file);
  const std::string helpers_path = file_beside(*invocation.output, "_helpers.cuh");
  const std::string helpers_name = std::filesystem::path(helpers_path).filename();
  if (helpers_name.find_first_of("\"\n") != std::string::npos)
    wrong_usage("-o has a name that an #include cannot have");
  OutputFile header(file_beside(*invocation.output, ".h"));
  OutputFile helpers(helpers_path);
  OutputFile source(*invocation.output);
  header.writer().write(jit::formatted(files.header));
  helpers.writer().write(jit::formatted(files.helpers_file()));
  source.writer().write(jit::formatted(files.source_file(helpers_name)));
  for (OutputFile* file : {&header, &helpers, &source}) file->finish();
  for (OutputFile* file : {&header, &helpers, &source}) file->commit();
}

}  // namespace

void compile_command(const Invocation& invocation, Console console) {
  const Emit form = form_wanted(invocation);
  if (invocation.standalone && form != Emit::Cuda) {
    wrong_usage("--standalone makes CUDA, and no other form", "nvcc makes the others from it");
  }
  const std::vector<int> architectures = architectures_for(invocation, form);
  check_name(invocation.name);
  if (invocation.standalone) return compile_standalone(invocation, console);
  if (invocation.output) {
    check_output(*invocation.output, invocation.file);
    const std::string compiled = compile_kernel(invocation, form, architectures, console);
    OutputFile file(*invocation.output);
    file.writer().write(compiled);
    return file.commit();
  }
  if ((form == Emit::Cubin || form == Emit::Fatbin) && ::isatty(STDOUT_FILENO)) {
    wrong_usage(fmt::format("a {} is binary, and standard output is a terminal",
                            form == Emit::Cubin ? "cubin" : "fatbin"),
                "name a file with -o");
  }
  console.out.write(compile_kernel(invocation, form, architectures, console));
}

}  // namespace percuda::cli
