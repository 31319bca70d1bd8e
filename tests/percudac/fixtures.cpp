#include "tests/percudac/fixtures.hpp"

#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>

#include "runtime/data/json.hpp"
#include "src/percudac/data.hpp"
#include "src/support/text.hpp"

namespace percuda::cli {

std::string describe(const Argument& argument) {
  if (const auto* scalar = std::get_if<Scalar>(&argument)) return json_scalar(*scalar);
  return fmt::format("{}{} {}", std::holds_alternative<runtime::ArrayPtr>(argument) ? "" : "untyped ",
                     info(values_of(argument)->storage()).letter, trimmed(encode(argument, ".json")));
}

std::string encode(const Argument& array, std::string_view extension) {
  const Descriptor file(::memfd_create("encoded", MFD_CLOEXEC));
  Writer writer(file.number(), "memory");
  const ArrayView view(array);
  format_of(extension)->check_shape(view.shape());
  format_of(extension)->write(view, writer, Expected{}.warn);
  writer.flush();
  ::lseek(file.number(), 0, SEEK_SET);
  return read_to_end(file, "memory");
}

std::string error_from(const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    return render(error.diagnostic());
  }
  return "no error";
}

void InFolder::put(std::string_view name, std::string_view contents) const {
  std::ofstream(path(name), std::ios::binary) << contents;
}

std::vector<std::string> InFolder::files() const {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(path(""))) {
    names.push_back(entry.path().filename());
  }
  std::sort(names.begin(), names.end());
  return names;
}

Finished InFolder::shell(std::string_view command) const {
  constexpr std::string_view script = R"(PERCUDAC='{}'
percudac() {{ "$PERCUDAC" "$@"; }}
SOURCE='{}'
cd '{}' || exit
unset PERCUDA_ENGINE
export PERCUDA_CACHE="$PWD/../cache"
exec </dev/null >../out 2>../err
{})";
  // The build may have been copied to a machine with a GPU.
  const std::string percudac =
      std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() / "percudac";
  const int status =
      std::system(fmt::format(script, percudac, PERCUDA_SOURCE_FOLDER, path(""), command).c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), read_file(path("../out")),
          read_file(path("../err"))};
}

void InFolder::put_kernel(std::string_view code) const {
  put("k.pl", fmt::format("use v5.36;\nuse PerCUDA;\n{}\n", code));
}

std::string InFolder::error_of(std::string_view command, int status) const {
  SCOPED_TRACE(command);
  const std::vector<std::string> before = files();
  const Finished finished = shell(command);
  EXPECT_EQ(finished.status, status) << finished.err;
  EXPECT_EQ(finished.out, "");
  EXPECT_LT(finished.err.rfind("error: "), finished.err.find('\n')) << finished.err;
  EXPECT_EQ(files(), before);
  return finished.err;
}

std::string InFolder::output_of(std::string_view command) const {
  SCOPED_TRACE(command);
  const Finished finished = shell(command);
  EXPECT_EQ(finished.status, 0);
  EXPECT_EQ(finished.err, "");
  return finished.out;
}

}  // namespace percuda::cli
