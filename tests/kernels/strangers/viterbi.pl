# args: "normal" "cold" "dizzy" "dizzy" "normal"
use strict;
use warnings;
use PerCUDA;

my @states = qw(healthy fever);
my %start  = (healthy => 0.6, fever => 0.4);
my $trans  = { healthy => { healthy => 0.7, fever => 0.3 }, fever => { healthy => 0.4, fever => 0.6 } };
my %emit   = (healthy => { normal => .5, cold => .4, dizzy => .1 }, fever => { normal => .1, cold => .3, dizzy => .6 });

sub viterbi :Kernel {
    my ($first, @later) = @_;
    my @paths = map +{ p => $start{$_} * $emit{$_}{$first}, via => [$_] }, @states;
    for my $seen (@later) {
        @paths = map {
            my $to = $_;
            my $best;
            for my $path (@paths) {
                my $p = $path->{p} * $trans->{ $path->{via}[-1] }{$to} * $emit{$to}->{$seen};
                $best = { p => $p, via => [ @{ $path->{via} }, $to ] } if !$best or $p > $best->{p};
            }
            $best;
        } @states;
    }
    return (sort { $b->{p} <=> $a->{p} } @paths)[0];
}
