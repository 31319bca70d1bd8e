# args: data=[3.5,1,7,3.5,2,7,7,0]
use strict;
use warnings;
use PerCUDA;

sub ranks :Kernel {
    my ($data) = @_;
    my $i = 0;
    my @pairs = sort { $a->[0] <=> $b->[0] } map { [ $_, $i++ ] } @{$data};
    my @rank;
    while (my $first = shift @pairs) {
        my @tied = ($first);
        push @tied, shift @pairs while @pairs && $pairs[0][0] == $first->[0];
        my $done = @$data - @pairs;
        @rank[ map $_->[1], @tied ] = ($done - $#tied / 2) x @tied;
    }
    return wantarray ? @rank : \@rank;
}
