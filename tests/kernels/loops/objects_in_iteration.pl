# args: n=7
## no critic (Modules::ProhibitMultiplePackages)
use v5.36;
use PerCUDA;

package Complex {
    sub new  ($class, $re, $im) { return bless { re => $re, im => $im }, $class }
    sub plus ($z, $w)           { return Complex->new($z->{re} + $w->{re}, $z->{im} + $w->{im}) }
    sub squared ($z) { return Complex->new($z->{re} * $z->{re} - $z->{im} * $z->{im}, 2 * $z->{re} * $z->{im}) }
    sub norm    ($z) { return $z->{re} * $z->{re} + $z->{im} * $z->{im} }
}

sub escape_times :Kernel ($n) {
    my @times;
    for my $i (0 .. $n - 1) {    # <- parallel
        my $start = Complex->new(-0.8 + $i / $n, 0.45);
        my ($z, $steps) = ($start, 0);
        ($z, $steps) = ($z->squared->plus($start), $steps + 1) while $steps < 20 && $z->norm < 4;
        $times[$i] = $steps;
    }
    return @times;
}
