# Perl dies in the first row, and never comes to the cells that would not end.
# args: out:i=zeros:40x300
# error: cell 0 290 is bad
use v5.36;
use PerCUDA;

sub spin :Kernel(size => 'out') ($out) {
    die "cell $x $y is bad\n" if $x == 0 && $y == 290;    # <- error
    my $i = 0;
    $i = ($i + 2) % 1000 while $i != ($x == 0 ? 4 : 5);
    $out->[$x][$y] = $i;
}
