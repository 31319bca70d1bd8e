# Count, mean, deviation and median of sales for each region and product.
use v5.36;
use List::Util qw(sum max);
use PerCUDA;

sub summarise :Kernel ($sales) {
    my %amounts;
    push @{ $amounts{"$_->{region}/$_->{product}"} }, $_->{price} * $_->{quantity} for @$sales;

    my %report;
    for my $group (sort keys %amounts) {
        my @sorted = sort { $a <=> $b } @{ $amounts{$group} };
        my $mean   = sum(@sorted) / @sorted;
        $report{$group} = {
            count  => scalar @sorted,
            mean   => $mean,
            spread => sqrt(sum(map { ($_ - $mean)**2 } @sorted) / max(1, $#sorted)),
            median => @sorted % 2 ? $sorted[ $#sorted / 2 ] : ($sorted[ @sorted / 2 - 1 ] + $sorted[ @sorted / 2 ]) / 2,
        };
    }
    return \%report;
}

my $n = shift // 2000;
srand 6;
my @regions = qw(north south east west);
my @sales =
  map { { region => $regions[ rand 4 ], product => 'P' . int rand 25, price => rand 90, quantity => 1 + int rand 5 } } 1 .. $n;
my $report = summarise(\@sales);
printf "%s %d %.10g %.10g %.10g\n", $_, @{ $report->{$_} }{qw(count mean spread median)} for (sort keys %$report)[ 0 .. 4 ];
