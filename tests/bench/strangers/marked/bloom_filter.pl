# Fills a Bloom filter that is a bit string, and measures how often it errs.
use strict; use warnings;
use PerCUDA;

use constant { BITS => 1 << 16, HASHES => 4 };

sub positions {
    my $word = shift;
    my ($fnv, $djb) = (0x811c9dc5, 5381);
    for my $byte (map {ord} split //, $word) {
        $fnv = (($fnv ^ $byte) * 16777619) & 0xffffffff;
        $djb = ($djb * 33 + $byte) & 0xffffffff;
    }
    return map { ($fnv + $_ * $djb) % BITS } 1 .. HASHES;
}

sub false_positives :Kernel {
    my ($members, $strangers) = @_;
    my $filter = '';
    for my $word (@$members) { vec($filter, $_, 1) = 1 for positions($word) }
    my $wrong = 0;
  WORD: for my $word (@$strangers) {
        for (positions($word)) { next WORD unless vec $filter, $_, 1 }
        $wrong++;
    }
    return ($wrong, $filter);
}

my $n = shift // 3000;
srand 11;
my ($wrong, $filter) = false_positives([ map { 'user' . int rand 1e9 } 1 .. 8000 ], [ map { 'guest' . int rand 1e9 } 1 .. $n ]);
printf "%d wrong, %d bits set\n", $wrong, unpack '%32b*', $filter;
