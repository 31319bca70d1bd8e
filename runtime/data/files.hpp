#pragma once

#include <cstddef>
#include <exception>
#include <span>
#include <string>
#include <string_view>

#include "src/support/function_ref.hpp"

// Reading and writing bytes. A failure is an Error with Code::Data that names the file.
namespace percuda::data {

// An open file, which is closed with the object.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { close(); }

  int number() const { return number_; }
  bool is_open() const { return number_ >= 0; }
  // False, with errno set, if written data was lost.
  bool close();

 private:
  int number_;
};

std::string read_file(const std::string& path);
std::string read_to_end(const Descriptor& file, std::string_view name);

// The reader of a pipe has gone, as `head` does when it has seen enough. That is not an error.
struct ClosedPipe : std::exception {};

// Buffered writing to a file that someone else owns. What has not been flushed is lost.
class Writer {
 public:
  Writer(int descriptor, std::string name) : descriptor_(descriptor), name_(std::move(name)) {}

  void write(std::string_view text);
  void write(std::span<const std::byte> bytes);
  void flush();

 private:
  void send(std::string_view text) const;

  int descriptor_;
  std::string name_;
  std::string buffer_;
};

// A file that appears whole or not at all: it gets its name from `commit`. Until
// then an older file stays as it was. Devices and pipes, which cannot be replaced, are written directly.
class OutputFile {
 public:
  // Throws what writing would, as far as that can be known beforehand, and leaves nothing behind.
  static void check(const std::string& path);

  explicit OutputFile(std::string path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  Writer& writer() { return writer_; }
  // Ends the writing, so that a full disk shows.
  void finish();
  void commit();

 private:
  int open();
  // Unless it has one. `create` fails with EEXIST for a name that is taken.
  void take_temporary_name(FunctionRef<bool(const char*)> create);

  std::string path_;
  std::string target_;     // The path, with links followed. Empty for a device or a pipe.
  std::string temporary_;  // The name that it has until then, if any.
  bool replaces_file_ = false;
  Descriptor file_;
  Writer writer_;
};

}  // namespace percuda::data
