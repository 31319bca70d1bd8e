# For each document, the most similar other one, by the cosine of their tf-idf weights.
use v5.36;
use PerCUDA;

sub nearest_documents :Kernel ($texts) {
    my (@counts, %documents_with);
    for my $text (@$texts) {
        my %count;
        $count{ lc $_ }++ for split ' ', $text;
        $documents_with{$_}++ for keys %count;
        push @counts, \%count;
    }
    my @vectors;
    for my $count (@counts) {
        my %weight = map { $_ => $count->{$_} * log(@$texts / $documents_with{$_}) } keys %$count;
        my $length = 0;
        $length += $weight{$_}**2 for sort keys %weight;
        $_ /= sqrt $length for values %weight;
        push @vectors, { words => [ sort keys %weight ], weight => \%weight };
    }
    my @nearest;
    for my $i (0 .. $#vectors) {
        my ($best, $best_score) = (undef, -1);
        for my $j (grep { $_ != $i } 0 .. $#vectors) {
            my $score = 0;
            $score += $vectors[$i]{weight}{$_} * ($vectors[$j]{weight}{$_} // 0) for @{ $vectors[$i]{words} };
            ($best, $best_score) = ($j, $score) if $score > $best_score;
        }
        $nearest[$i] = $best;
    }
    return @nearest;
}

my $n = shift // 40;
srand 8;
my @words = map { join '', map { ('a' .. 'z', 'E', 'T')[ rand 28 ] } 0 .. 2 + rand 8 } 1 .. 400;
my @texts = map { join ' ', map { $words[ 400 * rand()**2 ] } 1 .. 50 } 1 .. $n;
say join ' ', (nearest_documents(\@texts))[ 0 .. 19 ];
