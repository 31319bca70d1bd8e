# CMake builds this kernel into the program of brighten.c, which then needs neither Perl nor PerCUDA.
use v5.36;
use PerCUDA;
use List::Util qw(min);

sub brighten :Kernel(size => 'pixels') ($pixels, $gain) {
    $pixels->[$x] = min(255, int $pixels->[$x] * $gain);
}
