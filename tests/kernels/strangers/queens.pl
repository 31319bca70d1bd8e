# args: 6
use v5.16;
use warnings;
use PerCUDA;

sub queens :Kernel {
    my $size = shift;
    my (@solutions, @past, @column, @up, @down);
    sub {
        my $depth = shift;
        if ($depth == $size) { push @solutions, [@past]; return }
        for my $c (0 .. $size - 1) {
            next if $column[$c] || $up[$depth + $c] || $down[$depth - $c + $size];
            $column[$c] = $up[$depth + $c] = $down[$depth - $c + $size] = 1;
            push @past, $c;
            __SUB__->($depth + 1);
            pop @past;
            $column[$c] = $up[$depth + $c] = $down[$depth - $c + $size] = undef;
        }
    }->(0);
    return scalar(@solutions), @solutions;
}
