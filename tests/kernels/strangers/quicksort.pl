# args: 3 -1 4 1 5 9 2.5 6 5 3
use PerCUDA;

sub qsort :Kernel {
    return @_ if @_ < 2;
    my $p = splice @_, @_ / 2, 1;
    qsort(grep $_ < $p, @_), $p, qsort(grep $_ >= $p, @_);
}
