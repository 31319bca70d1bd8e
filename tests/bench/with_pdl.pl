#!/usr/bin/env perl

# The benchmark's kernels as PDL's users write them, on whole arrays, with the command line of naive.c.
# Mandelbrot is in doubles. The rest stay in floats, which spares PDL the conversions.

use v5.36;

use FindBin    qw($RealBin);
use List::Util ();
use PDL::Lite;

use lib "$RealBin/lib";
use Bench qw(median seconds_for);

my $LIMIT = 4096;

# Cells that have escaped are dropped from the arrays.
sub mandelbrot ($in, $out) {
    my $side  = $out->dim(0);
    my $grid  = PDL->zeroes($side, $side);
    my $cr    = (-2 + 3 * $grid->xvals / $side)->flat;
    my $ci    = (-1.5 + 3 * $grid->yvals / $side)->flat;
    my $cells = PDL->sequence(PDL::indx(), $side**2);
    my ($zr, $zi) = map { PDL->zeroes($side**2) } 1 .. 2;
    my $counts = $out->flat;
    for my $trip (1 .. $LIMIT) {
        ($zr, $zi) = ($zr * $zr - $zi * $zi + $cr, 2 * $zr * $zi + $ci);
        my $stays = $zr * $zr + $zi * $zi <= 4;
        next if $stays->all;
        $counts->index($cells->where(!$stays)) .= $trip;
        my $kept = $stays->which;
        $_ = $_->index($kept)->sever for $zr, $zi, $cr, $ci, $cells;
    }
    $counts->index($cells) .= $LIMIT;
    return;
}

sub stencil ($in, $out) {
    my ($up, $down, $west, $east) = map { $in->slice($_) } '1:-2,0:-3', '1:-2,2:-1', '0:-3,1:-2', '2:-1,1:-2';
    $out->slice('1:-2,1:-2') .= ($up + $down + $west + $east) / 4;
    return;
}

my %KERNELS = (
    mandelbrot => \&mandelbrot,
    matmul     => sub ($in, $out) { $out .= $in x $in },
    saxpy      => sub ($in, $out) { $out += PDL::float(0.1) * $in },
    stencil    => \&stencil,
    transpose  => sub ($in, $out) { $out .= $in->xchg(0, 1) },
);

my ($mode, $name, $side) = @ARGV;
my $kernel = @ARGV == 3 && $KERNELS{$name} or die "usage: with_pdl.pl time|print KERNEL SIDE\n";

my $zeros = PDL->zeroes(PDL::float(), $side, $side);
my $in    = $mode eq 'time'  ? $zeros->random : $zeros->sequence;
my $start = $name eq 'saxpy' ? $in            : $zeros;
my $out   = $start->copy;
$kernel->($in, $out);
if ($mode eq 'time') {
    my @seconds;
    while (@seconds < 3 || @seconds < 101 && List::Util::sum0(@seconds) < 0.3) {
        $out = $start->copy;
        push @seconds, seconds_for(sub { $kernel->($in, $out) });
    }
    say median(@seconds);
} else {
    say for $out->list;
}
