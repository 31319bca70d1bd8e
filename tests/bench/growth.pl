#!/usr/bin/env perl

=head1 SYNOPSIS

    tests/bench/growth.pl [--lines 42] [--only SHAPE] [--keep FOLDER] build/percudac

Measures how compiling grows with the source. For each shape of kernel it writes one of C<--lines> lines, which is the
length of the largest sample, and one ten times as long. Each runs on three elements with the cache off, so nearly all
of the time is the compiler's. The target is at most ten times the processor time and ten times the peak memory.
C<--keep> leaves the kernels in a folder. It needs GNU time.

=cut

use v5.36;
use FindBin;
use lib "$FindBin::Bin/lib";

use Bench        qw(exit_status output_of print_table verdict);
use File::Temp   ();
use Getopt::Long qw(GetOptions);
use Pod::Usage   qw(pod2usage);

my $FACTOR = 10;

sub numbered ($count, $line) {
    return join q{}, map { $line->($_) . "\n" } 1 .. $count;
}

sub chained_helpers ($lines) {
    return numbered($lines / 2, sub ($n) { "sub f$n (\$p) { return \$p > $n ? \$p / $n : \$p + 0.5 }" });
}

sub nested_sum ($lines) {
    return numbered($lines, sub ($n) { "\$t * $n.5" . ($n % 2 ? ' +' : ' -') }) . '1';
}

# Each gives the helpers, and a body that changes $t and may read $v.
my @SHAPES = (
    [ 'a long body' => sub ($lines) { (q{}, numbered($lines, sub ($n) { "\$t = \$t * 0.5 + \$v->[$n % \@\$v];" })) } ],
    [
        'many variables' => sub ($lines) {
            my $line = sub ($n) { "my \$s$n = \$t + \$v->[$n % 3]; \$t += $n if \$s$n > \$s@{[ int(1 + $n / 2) ]};" };
            return (q{}, numbered($lines, $line));
        }
    ],
    [ 'many loops' => sub ($lines) { (q{}, numbered($lines, sub ($n) { "\$t += \$v->[\$_] * $n for keys \@\$v;" })) } ],
    [ 'many helpers'      => sub ($lines) { (chained_helpers($lines), numbered($lines / 2, sub ($n) { "\$t = f$n(\$t);" })) } ],
    [ 'a deep expression' => sub ($lines) { (q{}, '$t = ' . nested_sum($lines) . ";\n") } ],
);

my %FORMS = (
    plain => "sub k :Kernel (\$v, \$out) {\nmy \$t = 0.5;\n%s\$out->[0] = \$t;\n}\n",
    grid  => "sub k :Kernel(size => 'v') (\$v, \$out) {\nmy \$t = \$v->[\$x];\n%s\$out->[\$x] = \$t;\n}\n",
);

my @STAGES = (
    [ 'plain, interp' => plain => qw(run --engine interp) ],
    [ 'plain, cpu'    => plain => qw(run --engine cpu) ],
    [ 'grid, interp'  => grid  => qw(run --engine interp) ],
    [ 'grid, cpu'     => grid  => qw(run --engine cpu) ],
    [ 'grid, NVRTC'   => grid  => qw(compile --emit cubin) ],
);

my $scratch = File::Temp->newdir;
GetOptions('lines=i' => \(my $shortest = 42), 'only=s' => \(my $only = q{}), 'keep=s' => \(my $folder = "$scratch"))
  or pod2usage(2);
my $percudac = shift // pod2usage(2);
local $ENV{PERCUDA_CACHE} = '/dev/null';

sub write_kernel ($shape, $form, $lines) {
    my ($helpers, $body) = $shape->[1]->($lines);
    my $path = "$folder/" . ($shape->[0] =~ tr/ /_/r) . "_${form}_$lines.pl";
    open my $file, '>', $path or die "cannot write $path: $!\n";
    print {$file} "use v5.36;\nuse PerCUDA;\n", $helpers, sprintf $FORMS{$form}, $body;
    close $file or die "cannot write $path: $!\n";
    return $path;
}

# The processor's seconds and the peak megabytes.
sub cost_of ($command, $path, @options) {
    output_of('time', '--format=%U %S %M', "--output=$scratch/cost", $percudac, $command, $path, @options,
        'v:d=[1,2,3]', 'out:d=zeros:3');
    my ($user, $system, $kilobytes) = split q{ }, output_of('cat', "$scratch/cost");
    return [ $user + $system, $kilobytes / 1024 ];
}

sub cell ($shape, $stage) {
    my (undef, $form, $command, @options) = @$stage;
    my ($short, $long) = map { cost_of($command, write_kernel($shape, $form, $_), @options) } $shortest, $FACTOR * $shortest;
    my $resolution = 0.01;
    my $in_step    = $long->[0] <= $FACTOR * ($short->[0] + $resolution) && $long->[1] <= $FACTOR * $short->[1];
    my $figures    = sprintf '%.2f to %.2f s, %.0f to %.0f MB', $short->[0], $long->[0], $short->[1], $long->[1];
    return $in_step ? $figures : verdict($figures, 0);
}

sub row ($shape) {
    return [ $shape->[0], map { cell($shape, $_) } @STAGES ];
}

print_table(
    "From $shortest lines to @{[ $FACTOR * $shortest ]}",
    [ 'shape', map { $_->[0] } @STAGES ],
    map { row($_) } grep { index($_->[0], $only) >= 0 } @SHAPES
);
exit exit_status();
