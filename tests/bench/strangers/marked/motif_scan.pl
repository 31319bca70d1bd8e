# Scores each read against a position weight matrix, on both strands, and keeps its best site.
use v5.36;
use PerCUDA;

sub reverse_complement ($dna) { (my $other = reverse $dna) =~ tr/ACGT/TGCA/; return $other }

sub best_site ($sequence, $weights) {
    my ($best, $where) = (-1e9, -1);
    for my $start (0 .. length($sequence) - @$weights) {
        my $score = 0;
        $score += $weights->[$_]{ substr $sequence, $start + $_, 1 } for 0 .. $#$weights;
        ($best, $where) = ($score, $start) if $score > $best;
    }
    return ($best, $where);
}

sub scan :Kernel ($reads, $weights, $threshold) {
    my @hits;
    for my $read (@$reads) {
        my ($forward, $at)      = best_site($read->{seq},                     $weights);
        my ($backward, $behind) = best_site(reverse_complement($read->{seq}), $weights);
        my $hit =
          $forward >= $backward
          ? { id => $read->{id}, strand => '+', start => $at,     score => $forward }
          : { id => $read->{id}, strand => '-', start => $behind, score => $backward };
        push @hits, $hit if $hit->{score} > $threshold;
    }
    return @hits;
}

my $n = shift // 100;
srand 4;
my @bases   = qw(A C G T);
my @weights = map { +{ map { $_ => log(0.05 + rand) } @bases } } 1 .. 10;
my @reads   = map { { id => "read$_", seq => join '', map { $bases[ rand 4 ] } 1 .. 100 } } 1 .. $n;
my @hits    = scan(\@reads, \@weights, -5);
say scalar @hits, ' hits';
printf "%s %s %d %.10g\n", @$_{qw(id strand start score)} for grep {defined} @hits[ 0 .. 4 ];
