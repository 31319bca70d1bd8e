# Tabulates an integral with a parameter by Simpson's rule. The caller passes the integrand.
use strict; use warnings;
use PerCUDA;

sub simpson {
    my ($f, $from, $to, $panels) = @_;
    my $h   = ($to - $from) / $panels;
    my $sum = $f->($from) + $f->($to);
    $sum += ($_ % 2 ? 4 : 2) * $f->($from + $_ * $h) for 1 .. $panels - 1;
    return $sum * $h / 3;
}

sub tabulate :Kernel {
    my ($integrand, $parameters) = @_;
    return map { my $k = $_; simpson(sub { $integrand->($_[0], $k) }, 0, 1, 200) } @$parameters;
}

my $n = shift // 100;
srand 9;
my $damping = 0.5;
my @values  = tabulate(sub { my ($t, $k) = @_; 1 / (1 + $k * $t * $t + $damping * $t) }, [ map { rand 10 } 1 .. $n ]);
printf "%.12g\n", $_ for @values[ 0 .. 3 ];
