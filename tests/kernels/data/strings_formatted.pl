# args: n=42 v=3.14159 name="pi"
# args: n=-7 v=1e10 name=2.5
# `sprintf` with literal formats.
use v5.36;
use PerCUDA;

sub formats :Kernel ($n, $v, $name) {
    my @both = ($n, $v);
    return sprintf('%05d|%-6s|%8.3f|%x|%b|%e|%g|100%%', $n, $name, $v, abs $n, abs $n, $v, $v), sprintf('%s', $n),
      sprintf('%*d|%.*f|%.1s', $n % 9 - 4, $n, $n % 3, $v, $name), sprintf('%d and %s', @both), sprintf('%c', 65);
}
