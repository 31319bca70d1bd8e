# The cheapest fare between all airports, by Dijkstra's search on a hash of hashes.
use v5.36;
use PerCUDA;

sub cheapest_from ($routes, $origin) {
    my %price = ($origin => 0);
    my %done;
    my @heap = ([ 0, $origin ]);
    while (@heap) {
        my ($cost, $city) = @{ $heap[0] };
        my $last = pop @heap;
        if (@heap) {
            my $i = 0;
            while ((my $child = 2 * $i + 1) < @heap) {
                $child++ if $child + 1 < @heap && $heap[ $child + 1 ][0] < $heap[$child][0];
                last if $last->[0] <= $heap[$child][0];
                $heap[$i] = $heap[$child];
                $i = $child;
            }
            $heap[$i] = $last;
        }
        next if $done{$city}++;
        while (my ($to, $fare) = each %{ $routes->{$city} }) {
            next if exists $price{$to} && $price{$to} <= $cost + $fare;
            $price{$to} = $cost + $fare;
            push @heap, [ $price{$to}, $to ];
            for (my $i = $#heap; $i > 0 && $heap[ ($i - 1) >> 1 ][0] > $heap[$i][0]; $i = ($i - 1) >> 1) {
                @heap[ $i, ($i - 1) >> 1 ] = @heap[ ($i - 1) >> 1, $i ];
            }
        }
    }
    return \%price;
}

sub dearest_trips :Kernel ($routes) {
    my %dearest;
    for my $origin (sort keys %$routes) {
        my $price = cheapest_from($routes, $origin);
        ($dearest{$origin}) = sort { $b <=> $a } values %$price;
    }
    return \%dearest;
}

my $n = shift // 60;
srand 2;
my $code  = 'AAA';
my @codes = map { $code++ } 1 .. $n;
my %routes;
for my $from (@codes) { $routes{$from}{ $codes[ rand @codes ] } = 40 + int rand 400 for 1 .. 5 }
my $dearest = dearest_trips(\%routes);
say join ' ', map {"$_=$dearest->{$_}"} @codes[ 0 .. 9 ];
