# Reads a PGM picture, blurs it, finds its edges, and prints a histogram.
use strict; use warnings;
my ($w, $h) = (320, 240);
my $pgm = "P2\n# made up\n$w $h\n255\n" . join "\n", map { my $y = $_; join ' ', map { ($_ * $_ + 3 * $y * $_ + $y) % 256 } 0 .. $w - 1 } 0 .. $h - 1;
$pgm =~ s/#.*//g;
my (undef, $width, $height, $top, @pixels) = split ' ', $pgm;
my @image = map { [ splice @pixels, 0, $width ] } 1 .. $height;
sub clamp { my ($v, $low, $high) = @_; return $v < $low ? $low : $v > $high ? $high : $v }
sub convolve {
    my ($in, $kernel) = @_;
    my $r = $#$kernel / 2;
    my @out;
    for my $y (0 .. $height - 1) {
        for my $x (0 .. $width - 1) {
            my $sum = 0;
            for my $dy (-$r .. $r) {
                for my $dx (-$r .. $r) {
                    $sum += $kernel->[ $dy + $r ][ $dx + $r ] * $in->[ clamp($y + $dy, 0, $height - 1) ][ clamp($x + $dx, 0, $width - 1) ];
                }
            }
            $out[$y][$x] = $sum;
        }
    }
    return \@out;
}
my @bell = (1, 4, 6, 4, 1);
my $smooth = convolve(\@image, [ map { my $p = $_; [ map { $p * $_ / 256 } @bell ] } @bell ]);
my $gx = convolve($smooth, [ [ -1, 0, 1 ], [ -2, 0, 2 ], [ -1, 0, 1 ] ]);
my $gy = convolve($smooth, [ [ -1, -2, -1 ], [ 0, 0, 0 ], [ 1, 2, 1 ] ]);
my %bins;
for my $y (0 .. $height - 1) { $bins{ int(sqrt($gx->[$y][$_]**2 + $gy->[$y][$_]**2) / 50) }++ for 0 .. $width - 1 }
printf "%3d %s\n", $_ * 50, '#' x ($bins{$_} / 1000) for sort { $a <=> $b } keys %bins;
