#include "runtime/data/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <optional>
#include <system_error>
#include <utility>

#include "src/support/diagnostic.hpp"

namespace percuda::data {
namespace {

constexpr std::size_t buffer_bytes = std::size_t{1} << 16;
constexpr const char* open_files = "/proc/self/fd";

[[noreturn]] void fail_to(std::string_view verb, std::string_view name, int error = errno) {
  fail(Code::Data, fmt::format("cannot {} {}: {}", verb, name, std::generic_category().message(error)));
}

std::optional<mode_t> mode_of(const std::string& path) {
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0) return std::nullopt;
  return status.st_mode;
}

bool is_stream(std::optional<mode_t> mode) { return mode && !S_ISREG(*mode) && !S_ISDIR(*mode); }

}  // namespace

bool Descriptor::close() { return !is_open() || ::close(std::exchange(number_, -1)) == 0; }

std::string read_file(const std::string& path) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file.is_open()) fail_to("read", path);
  return read_to_end(file, path);
}

std::string read_to_end(const Descriptor& file, std::string_view name) {
  std::string text;
  struct stat status {};
  if (::fstat(file.number(), &status) == 0 && S_ISREG(status.st_mode)) text.reserve(status.st_size);
  std::array<char, buffer_bytes> buffer{};
  while (const ssize_t count = ::read(file.number(), buffer.data(), buffer.size())) {
    if (count < 0 && errno != EINTR) fail_to("read", name);
    if (count > 0) text.append(buffer.data(), count);
  }
  return text;
}

void Writer::write(std::string_view text) {
  if (buffer_.size() + text.size() > buffer_bytes) flush();
  if (text.size() > buffer_bytes) {
    send(text);
  } else {
    buffer_ += text;
  }
}

void Writer::write(std::span<const std::byte> bytes) {
  write(std::string_view(reinterpret_cast<const char*>(bytes.data()), bytes.size()));
}

void Writer::flush() { send(std::exchange(buffer_, {})); }

void Writer::send(std::string_view text) const {
  while (!text.empty()) {
    const ssize_t count = ::write(descriptor_, text.data(), text.size());
    if (count < 0 && errno == EPIPE) throw ClosedPipe{};
    if (count < 0 && errno != EINTR) fail_to("write", name_);
    if (count > 0) text.remove_prefix(count);
  }
}

void OutputFile::check(const std::string& path) {
  // Opening a pipe would wait for its reader, and closing it would send that reader away.
  if (!is_stream(mode_of(path))) const OutputFile trial(path);
}

OutputFile::OutputFile(std::string path)
    : path_(std::move(path)), file_(open()), writer_(file_.number(), path_) {}

OutputFile::~OutputFile() {
  if (!temporary_.empty()) ::unlink(temporary_.c_str());
}

int OutputFile::open() {
  const std::optional<mode_t> old_mode = mode_of(path_);
  if (old_mode && !S_ISREG(*old_mode)) {
    const int stream = ::open(path_.c_str(), O_WRONLY | O_CLOEXEC);
    if (stream < 0) fail_to("write", path_);
    return stream;
  }
  if (old_mode && ::access(path_.c_str(), W_OK) != 0) fail_to("write", path_);

  std::error_code error;
  const std::filesystem::path target = std::filesystem::weakly_canonical(path_, error);
  if (error) fail_to("write", path_, error.value());
  if (!target.has_filename()) fail_to("write", path_, ENOENT);
  target_ = target;
  replaces_file_ = old_mode.has_value();

  // A file with no name goes with the process, however that ends. Not every file system has them.
  int file = -1;
  if (mode_of(open_files))
    file = ::open(target.parent_path().c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, 0666);
  if (file < 0) {
    take_temporary_name([&](const char* name) {
      return (file = ::open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)) >= 0;
    });
  }
  if (old_mode) ::fchmod(file, *old_mode & 0777);
  return file;
}

void OutputFile::take_temporary_name(FunctionRef<bool(const char*)> create) {
  const std::filesystem::path folder = std::filesystem::path(target_).parent_path();
  for (int attempt = 0; temporary_.empty(); ++attempt) {
    const std::string name = folder / fmt::format(".percuda-{}-{}", ::getpid(), attempt);
    if (create(name.c_str())) {
      temporary_ = name;
    } else if (errno != EEXIST) {
      fail_to("write", path_);
    }
  }
}

// The new data must be on the disk before the old is given up.
void OutputFile::finish() {
  writer_.flush();
  if (replaces_file_ && ::fdatasync(file_.number()) != 0 && errno != EINVAL) fail_to("write", path_);
}

void OutputFile::commit() {
  finish();
  if (!target_.empty()) {
    const std::string unnamed = fmt::format("{}/{}", open_files, file_.number());
    take_temporary_name([&](const char* name) {
      return ::linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0;
    });
  }
  if (!file_.close()) fail_to("write", path_);
  if (!target_.empty() && std::rename(temporary_.c_str(), target_.c_str()) != 0) fail_to("write", path_);
  temporary_.clear();
}

}  // namespace percuda::data
