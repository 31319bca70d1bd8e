# Prints what each kind of parallel loop gives. It must print the same on any number of ranks.
use v5.36;
use PerCUDA;
use Digest::MD5 qw(md5_hex);
use List::Util  qw(max);

sub show ($name, @values) { return say "$name ", md5_hex(pack 'd*', @values) }
sub flat ($array)         { return map { ref ? flat($_) : $_ } @$array }

sub attempt ($name, $code) {
    return say "$name: ", eval { $code->(); 1 } ? 'no error' : $@ =~ s/\s+/ /grx;
}

sub escape :Kernel(size => 'out') ($out, $limit) {
    my ($zr, $zi, $i) = (0, 0, 0);
    while ($i < $limit && $zr * $zr + $zi * $zi <= 4) {
        ($zr, $zi) = ($zr * $zr - $zi * $zi - 2 + $y / 17, 2 * $zr * $zi - 1.5 + $x / 12);
        $i++;
    }
    $out->[$x][$y] += $i if $i > 2;
    return;
}

sub ramp :Kernel(size => 'out') ($out) {
    $out->[$x] += sqrt $x if $x < 20_000 || $x > 30_000;
    return;
}

sub scatter :Kernel(size => 'in') ($in, $out) {
    $out->[ 7 * $x % @$in ] = $in->[$x] + rand;
    return;
}

sub tally :Kernel(size => 'in') ($in, $counts, $weights, $top) {
    $counts->[ $x * $x % 11 ]++;
    $weights->[ $x % 5 ] += $in->[$x];
    $top->[0] = max($top->[0], $in->[$x]);
    return;
}

sub up_and_down :Kernel(size => 'in') ($in, $total) {
    $total->[0] += $in->[$x];
    return;
}

sub walk :Kernel ($n) {
    my ($sum, @far) = (0.1);
    for my $i (1 .. $n) {
        my $step = rand() * 1e6 - rand;
        $sum += $step;
        push @far, $i if $step > 9e5;
    }
    return $sum, @far;
}

sub powers :Kernel ($n) {
    my @powers = map { $_ * $_ * 2**40 * $_ } 1 .. $n;
    return \@powers;
}

# The cells from `$endless` on never end.
sub fail_late :Kernel(size => 'out') ($out, $first, $endless) {
    print "cell $x\n" if $x % 400 == 0;
    die "cell $x is bad\n" if $x == $first || $x == $first + 1;
    my $odd = 1;
    $odd = ($odd + 2) % 1000 while $x >= $endless && $odd;
    $out->[$x] = $x + $odd;
    return;
}

sub collide :Kernel(size => 'in') ($in, $out) {
    $out->[ $in->[$x] ] = $x;
    return;
}

srand 7;
my @noise = map { rand() * 10**($_ % 9) } 1 .. 1000;
my $image = [ map { [ (5) x 53 ] } 1 .. 37 ];
escape($image, 200) for 1 .. 2;
show(escape => flat($image));

# It has many pages, of which some stay as they are and some are changed by both ranks.
my $ramp = [ (0) x 50_001 ];
ramp($ramp) for 1 .. 2;
show(ramp => @$ramp);

scatter(\@noise, my $scattered = [ (0) x 1000 ]);
show(scatter => @$scattered);

my @totals = ([ (1) x 11 ], [ (0.5) x 5 ], [-1]);
tally(\@noise, @totals);
show(tally => flat(\@totals));

my $byte = PerCUDA::array([3], type => 'c');
attempt(total => sub { up_and_down([ (1) x 1000 ], $byte) });

# No share of this sum leaves 64 bits, and nor does its total.
my $swing = PerCUDA::array([ (-9e15) x 1500, (9e15) x 1500 ], type => 'q');
attempt(swing => sub { up_and_down($swing, PerCUDA::zeros([1], type => 'q')) });

show(walk => walk(5000), rand);
say 'powers ', md5_hex(join q{ }, powers(1000)->@*);

# A device may run all the cells of a launch, whichever has failed.
my $endless = $ENV{PERCUDA_ENGINE} eq 'cpu' ? 1600 : 2000;
my $partial = PerCUDA::zeros([2000]);
attempt(fail_late => sub { fail_late($partial, 1300, $endless) });
show(before_the_error => map { $partial->[$_] } 0 .. 1299);

attempt(collide => sub { collide([ 0 .. 998, 5 ], [ (0) x 1000 ]) });
