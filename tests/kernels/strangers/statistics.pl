# args: 2 4 4 4 5 5 7 9.5
# args: 3
# args:
use strict;
use warnings;
use PerCUDA;

sub mean { my $s = 0; $s += $_ foreach @_; $s / @_ }
sub by_number { $a <=> $b }

sub describe :Kernel {
    return unless @_;
    my $mean = &mean;
    my @sorted = sort by_number @_;
    my %stats = (
        n      => scalar(@_),
        mean   => $mean,
        min    => $sorted[0],
        max    => $sorted[$#sorted],
        median => @sorted % 2 ? $sorted[$#sorted / 2] : mean(@sorted[@sorted / 2 - 1, @sorted / 2]),
    );
    $stats{sd} = @_ > 1 ? sqrt(mean(map { ($_ - $mean) * ($_ - $mean) } @_) * @_ / $#_) : undef;
    return \%stats;
}
