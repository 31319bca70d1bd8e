// An application whose users type filters: photo_filter IN OUT [FORMULA...]
//
// Each formula gives the new value of one channel of one pixel, and is applied to the result of the one
// before. Without any on the command line, they are read from standard input, one to a line. Try these:
//
//   255 - $value
//   $channel == 0 ? $grey * 1.2 : $grey
//   mix($value, 0, hypot($across - 0.5, $down - 0.5))
//   (near($in, -1, 0) + near($in, 1, 0) + near($in, 0, -1) + near($in, 0, 1)) / 4

#include <iostream>
#include <percuda.hpp>
#include <string>
#include <vector>

namespace {

using Picture = percuda::Array<std::uint8_t>;

// The application's side: the kernel that calls a formula, and helpers that a formula may call.
constexpr const char* library = R"(
use v5.36;
use PerCUDA;
use List::Util qw(min max);
use POSIX qw(floor ceil hypot);

sub clamp ($value, $least, $most) { min(max($value, $least), $most) }
sub mix ($from, $to, $share)      { $from + ($to - $from) * $share }

# The same channel of a neighbouring pixel.
sub near ($in, $down, $across) {
    return $in->[ clamp($x + $down, 0, $#$in) ][ clamp($y + $across, 0, $#{ $in->[0] }) ][$z];
}

sub apply :Kernel(size => 'in') ($in, $out) {
    my $pixel = $in->[$x][$y];
    my $grey  = @$pixel < 3 ? $pixel->[0] : 0.299 * $pixel->[0] + 0.587 * $pixel->[1] + 0.114 * $pixel->[2];
    my $new   = formula($pixel->[$z], $grey, $z, $x / @$in, $y / @{ $in->[0] }, $in);
    $out->[$x][$y][$z] = clamp($new + 0.5, 0, 255);
}
)";

// A formula that is wrong, endless or greedy throws, and leaves the picture as it was.
Picture filtered(const Picture& picture, const std::string& formula) {
  const percuda::Kernel filter(formula, {.file = "formula",
                                         .timeout_seconds = 2,
                                         .memory_limit_bytes = std::size_t{1} << 30,
                                         .parameters = "$value, $grey, $channel, $down, $across, $in",
                                         .library = library,
                                         .library_file = "photo_filter"});
  Picture result;
  filter(picture, result);
  return result;
}

void show(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) std::cerr << "warning: " << warning << '\n';
}

// A grey picture gets a channel axis of length 1.
Picture load(const char* path) {
  std::vector<std::string> warnings;
  const Picture loaded = Picture::load(path, warnings);
  show(warnings);
  percuda::Shape shape = loaded.shape();
  shape.resize(3, 1);
  return Picture(percuda::View::of(loaded.host(), shape));
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 3) {
    std::cerr << "usage: photo_filter IN OUT [FORMULA...]\n";
    return 2;
  }
  Picture picture = load(argv[1]);
  const auto apply = [&](const std::string& formula) {
    try {
      if (!formula.empty()) picture = filtered(picture, formula);
    } catch (const percuda::Error& error) {
      std::cerr << error.what();
    }
  };
  for (int word = 3; word < argc; ++word) apply(argv[word]);
  for (std::string line; argc == 3 && std::getline(std::cin, line);) apply(line);
  show(picture.save(argv[2]));
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what();
  return 1;
}
