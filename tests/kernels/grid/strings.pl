# args: text="GATTACAGGCAT" motif="CA" out=zeros:11x6
# Each cell reads strings: a parameter, an outer variable and literals.
use v5.36;
use PerCUDA;

my $BASES = 'ACGT';

sub windows :Kernel(size => 'out', dim => 1) ($text, $motif, $out) {
    my $window = substr $text, $x, 4;
    $out->[$x][0] = length $window;
    $out->[$x][1] = ord $window;
    $out->[$x][2] = substr($text, $x, length $motif) eq $motif;
    $out->[$x][3] = index $text, $motif, $x;
    $out->[$x][4] = $window =~ tr/GC//;
    $out->[$x][5] = index($BASES, substr $window, -1) + 10 * ($window cmp 'CAT');
}
