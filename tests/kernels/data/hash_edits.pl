# args: n=50
# args: n=3000
# Keys come and go, and their places are used again.
use v5.36;
use PerCUDA;
use List::Util qw(sum0);

sub churn :Kernel ($n) {
    my (%live, @log);
    for my $i (1 .. $n) {
        $live{ 'item number ' . $i * 7 % 101 } += $i;
        $live{ $i % 13 } //= $i;
        push @log, delete $live{ 'item number ' . $i * 3 % 101 } // -1 if $i % 2;
        delete @live{ $i % 5, $i % 11 } if $i % 7 == 0;
    }
    my %copy = %live;
    %live = ();
    $live{$_} = exists $copy{$_} ? 1 : 0 for 0 .. 14;
    return sum0(@log), scalar(%copy), sum0(values %copy), map { $live{$_} } 0 .. 14;
}
